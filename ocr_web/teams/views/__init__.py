"""The admins' pages about who may see what."""
