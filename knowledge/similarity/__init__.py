"""Decide whether two comments say the same thing, by their words or by their meaning.

Start with `measure.Similarity`, which scores a pair. `stored` sets it up for stored findings.
`groups` uses it to group findings, and `findings` to list those similar to one finding.
"""
