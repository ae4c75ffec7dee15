"""The bot's pages and API routes. Start with `reading`, which has the queries that both use."""
