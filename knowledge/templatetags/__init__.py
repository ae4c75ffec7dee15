"""Template tags through which other apps' pages show knowledge without importing this app.

Start with `knowledge`. `asking` has the tags for Ask.
"""
