"""The `sign-on` command."""
