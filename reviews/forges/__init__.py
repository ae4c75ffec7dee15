"""One folder for each forge. The rest of the product reaches them through `registry`."""
