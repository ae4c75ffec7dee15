"""Write a policy into the config files that other vendors' reviewers read. See docs/targets.md.

Start at `registry.write_targets`. Each vendor has one module, such as `gemini`, and one line in
`registry.TARGETS`. They use `translate` to convert the policy, and `workspace` to edit files
without disturbing the team's own text. `keys` predicts what each vendor's settings drop, for the
back-test. `conflicts` and `left_out` write the warnings on the Publish page.
"""
