"""The `team` command."""
