"""The pages on which people subscribe to digests, and those that a digest links to."""
