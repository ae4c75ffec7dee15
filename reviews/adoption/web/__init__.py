"""The pages and API routes of the offer, and of the files' history."""
