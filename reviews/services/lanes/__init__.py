"""Share a worker between jobs, so that none waits for work that has nothing to do with it."""
