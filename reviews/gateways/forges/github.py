"""Keeps the old import path of `reviews.forges.github.client` working."""

from reviews.forges.github.client import GitHub, api_url

__all__ = ["GitHub", "api_url"]
