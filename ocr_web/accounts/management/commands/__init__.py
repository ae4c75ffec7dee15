"""The commands that manage accounts. Start with `user`, for people. `token` is for API tokens."""
