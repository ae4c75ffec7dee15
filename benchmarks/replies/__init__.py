"""Train the classifier that turns replies into verdicts, and measure its accuracy.

Start with `train`. `benchmarks.verdicts` calls `held_out` to score the result.
"""
