"""Helpers for pages that change data, so that people do not lose work.

Start with `edits`, which merges two people's concurrent edits. `undo` adds an Undo button to a
message, `preview` confirms a removal, and `repeats` exempts a view from duplicate detection.
"""
