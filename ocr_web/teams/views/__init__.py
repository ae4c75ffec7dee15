"""The admins' pages about who can see what. Start with `teams`."""
