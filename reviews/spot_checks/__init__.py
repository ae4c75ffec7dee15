"""Spot checks, in which a person reads a random sample of findings to measure the true rates.

Read `models` first, and then follow a check: `drawing` picks the sample, `later` shows each
finding's later edits, `answering` records the answers, and `results` estimates the rates. `web` has
the pages and API routes. docs/spot-checks.md describes the behaviour.
"""
