"""The files that a team wrote for its reviewers, read into a policy.

`registry` says whose file a path is, `importing` reads files into a policy, and `remainder` keeps
a publication from writing back what those files say already.
"""
