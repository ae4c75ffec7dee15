"""Learn guide entries from review comments: recurring rules, example fixes and refusals.

Start with `rules`. It classifies sentences with `wording` and `practices`, which use no model.
`examples` chooses a fix to show, and `refusals` chooses suggestions that were turned down.
"""
