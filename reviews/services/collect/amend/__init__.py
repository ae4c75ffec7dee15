"""Remove or correct an upload, and leave the history as if it had been that way all along."""
