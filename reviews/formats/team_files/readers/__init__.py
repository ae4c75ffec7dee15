"""One module for each target, which reads the files that a team wrote for it."""
