"""The code that talks to anything outside the process: git, other services and models.

Start with `http`, the client that calls to other services are built on, or with `git`. `vault`
encrypts stored credentials.
"""
