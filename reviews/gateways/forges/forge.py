"""Keeps the old import path of `reviews.forges.client` working."""

from reviews.forges.client import Activity, CiArchive, Forge, Json, only, time_of

__all__ = ["Activity", "CiArchive", "Forge", "Json", "only", "time_of"]
