"""Sign-on: logging in through OpenID Connect, GitHub or GitLab.

Start with `views.entry`, which follows one login. `handshake` talks to the provider, `arrival`
finds or creates the account, `ways_in` decides who is allowed in, and `groups` applies the group
rules.
"""
