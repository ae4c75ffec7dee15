"""One module for each subcommand. Each parses its arguments, calls a service and prints.

Start with `sync`, which is short. `ocr_web.cli` lists the commands that users can run.
"""
