"""One parser for each reviewer's config files.

Each module has `PATHS`, `FILES` and `read`, and is listed in `registry.READERS`. `gemini` is a
short example.
"""
