"""Template tags through which other apps' pages show knowledge without importing this app."""
