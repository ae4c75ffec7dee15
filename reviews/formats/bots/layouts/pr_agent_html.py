"""What the posts of PR-Agent, Qodo and CodeAnt share: their HTML and their earlier rounds."""

import re
from collections.abc import Iterator

from reviews.formats.bots.pieces import Piece

_ROUND = re.compile(
    r"<summary>[^<\n]{0,60} up to commit (?:<a [^<>]*+>)?([0-9a-f]{7,64})?[^<\n]{0,20}"
    r"(?:</a>)?</summary>"
)
_COMMIT = re.compile(
    r"(?:<!-- |updated until commit |Latest suggestions up to )"
    r"(?:https?://[^\s<>]{1,200}?/commit/)?([0-9a-f]{7,64})\b"
)
_REWRITTEN = (
    ("</code><br><code>", ""),
    ("<b><i>", "<code>"),
    ("</i></b>", "</code>"),
    ("<pre>", ""),
    ("</pre>", ""),
    (" <br>", " "),
    ("<br> ", " "),
    ("<br>", " "),
    ("<br/>", " "),
)


def rounds(post: Piece) -> Iterator[tuple[Piece, str]]:
    """The newest round and then those that were folded away, each with its commit."""
    named = _COMMIT.search(post.with_folds_hidden().bare)
    yield post.before(_ROUND), named[1] if named else ""
    for heading, after in post.after_each(_ROUND):
        yield after.until_closed(), heading[1] or ""


def prose(html: str) -> str:
    """Convert a table cell's HTML to prose, undoing the line breaks that made it fit."""
    for old, new in _REWRITTEN:
        html = html.replace(old, new)
    return html.strip()
