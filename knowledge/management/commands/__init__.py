"""One module for each subcommand. Each parses its arguments, calls a service and prints.

Start with `search`.
"""
