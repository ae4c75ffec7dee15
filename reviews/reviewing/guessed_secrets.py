"""Keeps an old import path working. The code is in `reviews.domain.review.guessed_secrets`."""

from reviews.domain.review.guessed_secrets import is_secret

__all__ = ["is_secret"]
