"""Teams, which give people a role in repositories.

Start with `models` and `changes`. `requests` is the middleware that limits each HTTP request to the
caller's repositories, and `roster` explains who has access and why.
"""
