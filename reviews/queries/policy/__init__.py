"""Read policies from the database, and test them on past findings. Nothing here writes.

- Stored policies: start with `versions`, then `drafts` and `layers`. `following` tracks the base
  policy, and `drift` describes edits to the published files.
- The back-test: start with `backtest`. `replay` runs the filter, and `means` and `enforcement` say
  which matches are enforced.
- Proposals: `suggestions`, and `examples` for "Stop comments like this".
"""
