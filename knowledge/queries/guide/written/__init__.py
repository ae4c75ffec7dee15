"""What the team has written down, as the first sections of a guide.

`files` says which files hold rules and `reading` gets them from the clone. `passages` cuts a text
into pieces, `judging` finds the rules among them, and `owners` reads CODEOWNERS. `bearing` says
which folder a rule is about. `sections` and `policy` choose what one folder's guide shows.
"""
