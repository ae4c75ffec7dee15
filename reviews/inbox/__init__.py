"""Keep each webhook delivery of a forge once, and fetch only what it concerns."""
