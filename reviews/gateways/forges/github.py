"""The released path of `reviews.forges.github.client`."""

from reviews.forges.github.client import GitHub, api_url

__all__ = ["GitHub", "api_url"]
