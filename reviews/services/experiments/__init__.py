"""Compare two policies by reviewing the same past changes with both. See docs/experiments.md.

Start with `sampling`, which plans an experiment. `running` carries it out with the engine of
`ocr-web review`, and `judging` stores verdicts on its new findings.
"""
