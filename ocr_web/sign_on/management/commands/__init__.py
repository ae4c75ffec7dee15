"""One module for each command: `sign-on`."""
