"""A SQLite database backend that is fair to waiting writers. See `base`."""
