"""Read the config files that a team wrote for its reviewers, and convert them to policy settings.

Start with `importing`, which combines several files into one policy. `registry` says which reviewer
a path belongs to, and `readers` parses each reviewer's files. `remainder` stops a publication from
repeating what those files already say.

The registry and the writers in `targets` import this package, so it must not import them.
"""
