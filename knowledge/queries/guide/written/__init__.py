"""Extract the team's written rules from files such as CONTRIBUTING.md and AGENTS.md.

Start with `sections`, which builds the guide's entries. `files` says which files hold rules, and
`reading` gets them from the clone. `passages` cuts a file into paragraphs, and `judging` finds the
rules among them with the patterns in `cues`. `bearing` and `choosing` pick the rules for one
folder. `policy` reads the live policy, and `owners` reads CODEOWNERS.
"""
