"""One module for each command: `serve`, `demo`, `backup` and `restore`."""
