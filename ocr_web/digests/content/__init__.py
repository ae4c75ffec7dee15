"""Write a digest's contents, independently of how it is sent. Start with `composing`."""
