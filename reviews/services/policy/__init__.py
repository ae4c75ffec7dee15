"""Change policies: edit drafts, save versions, and publish them to repositories.

Start with `change`, because every change to a policy goes through its `changing`. `drafts` and
`versions` are what the editor and the commands call. `plan` works out a commit, and `publish`
pushes it. `readback` and `drift` run during a sync, to notice edits made in git. `spreading`
applies a new base policy to each repository.
"""
