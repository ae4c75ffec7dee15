"""The Triage and Rates pages, and the forms that set a verdict or a category.

Start with `triage` or `rates`. `figures` and `trends` prepare rates for templates, `conclusions`
and `wording` hold the sentences, and `steps` remembers verdicts for Undo.
"""
