"""Train the reply classifier, and measure the reply reader."""
