"""Find tentative suggestions: rules that the verdicts hint at, but do not prove.

Start at `choosing.tentative`. `subjects` and `recurring` list the possible rules, `weighing` scores
the evidence for each, and `settling` estimates how many more verdicts would prove one. `records`
has the result types, and `silence` explains an empty list. docs/suggestions.md describes the
method.
"""
