"""The pages and API routes of spot checks."""
