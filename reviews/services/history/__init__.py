"""The git part of a sync: read commits, git notes and committed reports.

Start with `source`, which fetches the clone and calls the other modules.
"""
