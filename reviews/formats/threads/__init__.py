"""What the readers in `reviews.forges` share, and their released paths."""
