"""Accounts: people, their invitations and reset links, and API tokens.

Start with `models`, where `User.grant` and `Token.grant` say what a caller may do. `people` and
`tokens` make the changes, and `views` and `management` call them.
"""
