"""One module for each command: `digest`."""
