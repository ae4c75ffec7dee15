"""Every call to git. Each repository has a bare clone in the data folder.

Start with `process`, which runs git safely, and `clone`, which creates and updates a clone. `log`,
`objects`, `graph`, `changes`, `file_history` and `source` read from it, and `writing` commits and
pushes.
"""
