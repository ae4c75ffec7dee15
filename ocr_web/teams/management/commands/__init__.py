"""One module for each command: `team`."""
