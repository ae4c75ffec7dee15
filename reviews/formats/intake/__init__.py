"""Check and clean a file before a reader parses it, in bounded time and memory.

Start with `allowance`, which enforces the limits. `encoding` converts the file to UTF-8,
`json_size` estimates the memory that parsing needs, and `scrubbing` redacts secrets.
"""
