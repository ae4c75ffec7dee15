"""The Reviewers page, where maintainers correct whether a login is an AI, a tool or a person.

Start with `changes`, which stores a correction and applies it to past findings. `listing` lists the
logins. The initial guess is made in `formats.bots.known`.
"""
