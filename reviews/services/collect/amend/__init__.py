"""Remove or correct an upload, and leave the history as if it had always been that way.

Such a change is called an amendment. Start with `uploads`, which has the entry points. `plan` works
out the change with a replay from `reports` or `threads`, and `carrying` writes it.
"""
