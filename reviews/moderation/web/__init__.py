"""Moderation's pages and API routes."""
