"""The judge: an optional model that reads the cases which the built-in readers are unsure of."""
