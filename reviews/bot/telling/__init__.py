"""What the bot writes on a pull request, and how it gets there exactly once."""
