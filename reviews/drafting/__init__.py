"""Propose wording for a category's prompt, from the findings that the team refused.

See docs/prompt-drafts.md. Start with `writing`, which creates and edits a draft.

- `weak` finds the categories that need a draft, and `examples` picks the findings to learn from.
- `guidance` writes the text without a model, using `reasons` and `themes`. `asking` uses a model.
- `trying` plans an experiment, and `approving` copies the text into the policy's draft.
- `report` describes a draft for `pages`, `api` and `command`.
"""
