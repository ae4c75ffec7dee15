"""The commands that run the server: `serve`, `demo`, `backup` and `restore`.

Start with `serve`.
"""
