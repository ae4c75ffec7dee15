"""The commands that need no database: `gate`, `review`, `merge`, `parse`, `init`, `approve`.

Start with `gate`, the shortest. Each command's module has `add_arguments` and `run`, and its
docstring is its `--help`. Nothing here imports Django, so that hooks and CI jobs start quickly.
"""
