"""The commands that run the server itself. Start with `commands/serve.py`."""
