"""Parse the summary of alibaba/open-code-review, with the findings that are not inline."""

import re

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.layouts.layout import SUMMARY, Layout, entry, found
from reviews.formats.bots.layouts.places import printed
from reviews.formats.bots.pieces import Piece

_OPENING = re.compile(
    r"\A(?:<!-- ocr-(?:summary|review|[0-9])|\S{1,12} \*\*OpenCodeReview\*\*(?::| encountered)"
    r"|\S{0,12} ?\*\*[^*\n]{1,60}\*\* found \*\*[0-9]{1,6}\*\* issue\(s\) in this [PM]R)"
)
_COUNT = re.compile(
    r"(?:In summary \(no line info\)|Routed to summary by policy|Failed to post inline): "
    r"([0-9]{1,6}) comment"
)
_HEAD = re.compile(
    r"^(?:!?\[([^\]\n]{1,80})\](?:\([^()\n]{0,200}\))?\n)?"
    r"### [^\s`]{1,20} `([^`\n]++)`(?: \((L[0-9]{1,10}-L[0-9]{1,10})\))?$",
    re.MULTILINE,
)
_REASON = re.compile(
    r"\s*+\S{0,12} ?(?:GitHub could not post this as an inline comment|Could not be posted inline)"
    r": [^\n]*+"
)
_END = re.compile(r"^(?:---\n\n\S{0,12} ?\*\*Warnings:\*\*|<!-- ocr-)", re.MULTILINE)
_NEW_CODE = re.compile(r"^\*\*After:\*\*\n`{3,}+$", re.MULTILINE)


def read(post: Piece) -> Body:
    entries = [_entry(post, head, said) for head, said in post.after_each(_HEAD)]
    announced = sum(map(int, _COUNT.findall(post.before(_HEAD).bare)))
    return found("ocr-summary", entries, announced) if entries or announced else SUMMARY


def _entry(post: Piece, head: re.Match[str], said: Piece) -> Entry:
    reason = _REASON.match(said.bare)
    text = said[reason.end() if reason else 0 :].before(_END).text
    # Inline, the same code is a suggestion.
    text = _NEW_CODE.sub(r"\g<0>suggestion", text)
    labels = [label.strip(" Â") for label in (head[1] or "").split("·")]
    return entry(text, "Summary", printed(post.group(head, 2), head[3] or ""), labels)


LAYOUT = Layout("ocr", _OPENING, read)
