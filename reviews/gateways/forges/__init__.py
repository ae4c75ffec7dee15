"""The released paths of the clients in `reviews.forges`."""
