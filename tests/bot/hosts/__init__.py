"""One project on each forge, with the same methods for what people do there."""
