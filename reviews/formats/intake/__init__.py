"""What is done to any outside file before a reader sees it, in bounded time and memory."""
