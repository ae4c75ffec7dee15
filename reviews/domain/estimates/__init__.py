"""The statistics that say how far a rate, or a gap between two rates, can be trusted.

Start with `clusters`, which allows for findings on one pull request getting similar verdicts.
`intervals` has the basic formulas, `differences` compares two reviewers for the scorecard, and
`samples` estimates a rate from a spot check. A "request" here is a pull request, or a commit that
was reviewed outside one. docs/verdicts.md gives the methods.
"""
