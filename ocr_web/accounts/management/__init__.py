"""The `user` and `token` commands, and the argument helpers that other commands share."""
