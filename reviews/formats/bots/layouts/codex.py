"""Parse Codex's review body, where a finding that cannot go inline follows its permalink."""

import re

from reviews.domain.findings.bodies import Body
from reviews.formats.bots.labels import in_badges
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout, entry, found
from reviews.formats.bots.layouts.places import linked
from reviews.formats.bots.pieces import Piece

_OPENING = re.compile(r"\A\s*+(?:### \S{1,12} Codex Review\n|Codex Review: Didn.{1,3}t find any)")
_HEAD = re.compile(r"^(https?://\S++)\s{1,4}(?=\*\*<sub><sub>!\[P[0-9] Badge)", re.MULTILINE)
_BADGE = re.compile(r"!\[P[0-9] Badge\]")
_ABOUT = re.compile(r"<details>\s{0,4}<summary>[^<\n]{0,20}About Codex")
_NOTICE = re.compile(r"\[View task[^\]\n]{0,12}\]\(|\A\s*+To use Codex here")


def read(post: Piece) -> Body:
    review = post.before(_ABOUT)
    if badges := _BADGE.findall(review.bare):
        entries = (
            entry(said.text, "Codex Review", linked(head[1]), in_badges(said))
            for head, said in review.after_each(_HEAD)
        )
        return found("codex-review", entries, len(badges))
    return SUMMARY if _OPENING.match(post.bare) else NOTICE if _NOTICE.search(post.bare) else UNREAD


LAYOUT = Layout("codex", _OPENING, read)
