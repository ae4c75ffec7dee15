"""The records that review history is read into, and the rules for when two findings are the same.

Start with `records`, for what a report holds, and `threads`, for what a forge holds. `identity`
matches findings across reports, and `repeats` across comments. `paths` normalises file paths,
`taxonomy` maps severities and categories, and `titles`, `points`, `prose` and `terms` shorten a
comment for display. Nothing here imports Django.
"""
