"""The files that a team wrote for its reviewers, read into a policy.

`registry` says whose file a path is, `importing` reads files into a policy, and `remainder` keeps
a publication from writing back what those files say already. This package uses the pieces of
`targets` that know our own parts of a file, but never its registry or writers, which call this one.
"""
