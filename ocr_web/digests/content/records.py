"""A digest as plain values. Any text may come from outside, so each channel must escape it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings
from django.urls import reverse


@dataclass(frozen=True)
class Line:
    """One item in a section of a digest."""

    text: str = ""
    quote: str = ""
    """Someone else's words, such as a finding's title. They come after the text."""
    note: str = ""
    url: str = ""
    link: str = ""
    """What the link to `url` is called."""


@dataclass(frozen=True)
class Section:
    """A heading of a digest, with its items."""

    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Digest:
    """A digest that has been written, and is ready for any channel to render."""

    subject: str
    conclusion: str
    about: str
    """Its repositories and its period."""
    sections: list[Section]
    has_news: bool
    unfixed: Mapping[str, datetime] = field(default_factory=dict)
    """The ids of the serious findings that it counts, and when each was left unfixed."""


def address(page: str, *arguments: object, **query: object) -> str:
    """Return a page's absolute URL, since a digest is read outside the site."""
    return settings.LINK_URL + reverse(page, args=arguments, query=query)
