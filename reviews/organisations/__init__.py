"""Add all the repositories of an organisation or group, and pick up new ones."""
