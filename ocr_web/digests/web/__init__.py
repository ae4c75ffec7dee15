"""The Digests pages. Start with `pages`. `findings` serves the lists that a digest links to."""
