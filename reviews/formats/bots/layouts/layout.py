"""The `Layout` record for one bot's posts, and helpers that build its entries."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import one_line
from reviews.formats.bots.layouts.places import Place
from reviews.formats.bots.pieces import Piece

SUMMARY = Body("summary")
"""The result for a post that describes the change or the review, and holds no findings."""
NOTICE = Body("notice")
"""The result for a post about the bot itself: its progress, its quota, or a chat answer."""
UNREAD = Body()


@dataclass(frozen=True)
class Layout:
    """How to recognise one bot's posts, and how to split them into findings."""

    marker: str
    """The reviewer that writes it, as in `known.Bot.marker`."""
    opening: re.Pattern[str]
    """How its posts start. This is what tells them from others under a shared login."""
    read: Callable[[Piece], Body]


def entry(
    text: str,
    section: str,
    place: Place | None = None,
    labels: Iterable[str] = (),
    *,
    is_repeat: bool = False,
    mark: str = "",
) -> Entry:
    """Make one finding. `labels` are the bot's own words for its severity and category."""
    place = place or Place()
    return Entry(
        text=_trimmed(text),
        section=section,
        path=place.path,
        path_digest=place.digest,
        line_start=place.start,
        line_end=place.end,
        commit=place.commit,
        labels=tuple(dict.fromkeys(filter(None, labels))),
        is_repeat=is_repeat,
        mark=mark,
    )


def found(layout: str, entries: Iterable[Entry], announced: int = 0) -> Body:
    """The result for a post that lists findings. `announced` is how many it claims to have."""
    said = tuple(one for one in entries if one.text)
    return Body(layout, entries=said, read_in_part=announced > len(said))


def _trimmed(text: str) -> str:
    """The text without the horizontal rule that separates it from the next entry."""
    rest, _, last = text.strip().rpartition("\n")
    return rest.rstrip() if last in ("---", "___", "***") else text.strip()


def titled(title: str, *paragraphs: str) -> str:
    """A finding's Markdown, with the title in bold as its first paragraph."""
    title = one_line(title).strip("* ")
    return "\n\n".join(filter(None, [title and f"**{title}**", *map(str.strip, paragraphs)]))


def folded(summary: str, text: str) -> str:
    """The text in a collapsed `<details>` block, or an empty string if there is no text."""
    text = text.strip("\n")
    return text.strip() and f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"
