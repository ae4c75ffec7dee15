"""One module for each command: `user` and `token`."""
