"""A small trained classifier that weighs what the rules make of a thread's replies."""
