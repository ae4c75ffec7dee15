"""The pages and API routes for importing config files.

`offer` is the import page, `history` shows past changes to the files, `marks` puts those changes on
the overview's trend, and `api` has the same as JSON. Start with `offer`.
"""
