"""Moderation's pages and API routes. Start with `reading`, which has the queries they share."""
