"""Split a bot's review body or conversation comment into findings, with one module for each bot.

Start with `registry.split`. `layout` and `places` have the shared helpers, and `codex` is a short
example. "Add a layout" in docs/layouts.md is a walk-through.
"""
