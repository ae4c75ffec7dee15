"""The bot's pages, and their twins in the API."""
