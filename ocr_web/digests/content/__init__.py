"""What a digest says, whichever way it is sent."""
