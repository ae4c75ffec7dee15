"""Insert, replace or remove ocr-web's block of text in a team's file, between two markers."""

import re
from itertools import pairwise

BEGIN, END = "<!-- ocr-web:begin (from .ocr/policy.yaml) -->", "<!-- ocr-web:end -->"

# A marker counts only on a line of its own, so that a team's text may mention it.
_MARKER = re.compile(r"(?m)^([ \t]*<!-- ocr-web):(begin\b.*|end) -->[ \t]*$\n?")


class Block(str):
    """Text that goes between markers inside a setting, after whatever people wrote there."""


def with_block(text: str, block: str) -> str:
    """The text with this block in place of our earlier one. An empty block removes that."""
    inert = _MARKER.sub(lambda marker: marker[0].replace(":", " ", 1), block)
    ours = block and f"{BEGIN}\n{inert}\n{END}\n"
    markers = [*_MARKER.finditer(text)]
    for begin, end in reversed([*pairwise(markers)]):
        if begin[2] != "end" and end[2] == "end":
            before, after = text[: begin.start()], text[end.end() :]
            # The line break that was added with the block goes with it, unless lines would join.
            if not ours and (not after or before.endswith("\n\n")):
                before = before.removesuffix("\n")
            return before + ours + after
    return f"{text}\n{ours}" if text and ours else text or ours
