"""The command line for accounts.

Start with `commands`. `arguments` has the argument helpers that other commands share.
"""
