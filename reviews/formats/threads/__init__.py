"""Code that the forges' readers in `reviews.forges` share.

Start with `posts`, which splits bots' posts into findings. `github_rest`, `github_graphql` and
`gitlab` only keep old import paths working.
"""
