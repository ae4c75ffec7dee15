"""The forge's part of a sync: fetch pull requests, their comments and CI artifacts.

Start with `threads`, which stores each response as a file for `services.collect` to import.
`archives` does the same for CI artifacts. The API clients are in `reviews.forges`.
"""
