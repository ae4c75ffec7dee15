"""Offer a repository's existing reviewer config files as its first policy, and show their history.

The offer: `found` says which repositories have such files, `offer` previews the policy, and
`answering` saves or dismisses it. Start with `offer`.

The history: `recording` stores each change to the files during a sync, `states` groups and diffs
the changes, and `observing` compares the reviewer's rates before and after one.

Parsing the files is the job of `reviews.formats.team_files`. See docs/importing-settings.md.
"""
