"""The review engine and the gate, which need no database. See docs/reviewing.md.

`ocr-web review`, the bot and experiments all use this package. Start with `plan`, then `engine`.

- `plan` chooses what to send, using `excerpts`, `scopes` and `packets` (model requests).
- `engine` runs the `rules` that need no model, and one `work` for each reviewer.
- `asking` and `tools` make the model calls.
- `gate` applies the noise filter, and decides what blocks.
"""
