"""The pages: getting in, a person's own logins, and the admin's choices."""
