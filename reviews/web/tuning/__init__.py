"""The pages for editing and publishing a policy. `urls` lists them.

The editor is the largest. Its views are in `editor`, and `editing` handles one load or save.
`sheets` has one class for each tab, built from `forms` and `rows`, and `origins` marks the
inherited values. Each of `suggestions`, `versions`, `publishing` and `experiments` holds the pages
of that name. Start with `urls`.
"""
