"""Enforce the live policy on other vendors' bots, by folding (collapsing) their comments.

See docs/moderation.md. An "act" is the record of what was done about one comment, and a "pass" is
one run of the background job. Start with `working`, which runs a pass.

- `deciding` chooses what to do with each stored comment, and `acting` does it on the forge.
- `switching` and `undoing` are what a maintainer can change.
- `reach` says whose comments are folded, and `counting` keeps those out of the rates.
- `costs` and `estimating` estimate the accepted findings that a rule hides.
"""
