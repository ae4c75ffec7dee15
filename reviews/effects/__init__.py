"""Measure whether each live rule stopped the comments that it matches. See docs/effects.md.

Start at `measuring.effects`. `rules` finds the live rules and their dates, `windows` reads the pull
requests before and after a date, and `weighing` has the statistics. `wording` turns the results
into sentences for `pages`, `api` and `report`.
"""
