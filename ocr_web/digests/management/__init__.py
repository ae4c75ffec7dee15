"""The `digest` command."""
