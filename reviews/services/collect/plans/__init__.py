"""Work out what a file changes with no lock held, and then write that in short transactions."""
