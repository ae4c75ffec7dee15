"""The pages and API routes of spot checks. Start with `pages`; `wording` has their sentences."""
