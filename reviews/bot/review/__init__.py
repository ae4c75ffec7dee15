"""Review one commit of a pull request, taking the earlier reviews into account.

Start with `examining`, which runs the steps in order:

- `tracking` moves earlier findings to their new lines, and `news` finds the unreviewed lines.
- `background` and `refusals` gather what the model is told. `meter` counts its tokens.
- `sorting` separates new findings from `repeats`, and `fates` updates the earlier findings.
- `keeping` stores the result.
"""
