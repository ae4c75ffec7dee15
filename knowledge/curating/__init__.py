"""Editing a guide and publishing it to its repository.

A guide is computed each time it is read, so maintainers' edits are stored apart from it. Start with
`applying`, which lays the edits over a fresh guide. `editing` creates the edits, and `matching`,
`following` and `keeping` keep them attached as history changes. `markdown` writes the file that
`publishing` pushes.
"""
