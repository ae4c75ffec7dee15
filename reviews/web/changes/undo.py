"""Flash messages with a button, such as Undo."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest


class Undo(NamedTuple):
    """A button in a message: the URL that it posts to, and the fields that it sends."""

    url: str
    fields: list[tuple[str, str]]
    label: str = ""
    """The button's text, when it is not "Undo"."""


def offer_undo(request: HttpRequest, text: str, url: str, **fields: str | Sequence[str]) -> None:
    """Say what happened, beside an Undo button that posts these fields and `next` to the URL."""
    messages.success(request, text, extra_tags=json.dumps(Undo(url, _pairs(fields))))


def offer_action(
    request: HttpRequest, text: str, label: str, url: str, **fields: str | Sequence[str]
) -> None:
    """Say why something was not done, beside a button that does it anyway."""
    messages.warning(request, text, extra_tags=json.dumps(Undo(url, _pairs(fields), label)))


def _pairs(fields: Mapping[str, str | Sequence[str]]) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, given in fields.items()
        for value in ([given] if isinstance(given, str) else given)
    ]


def undo_of(message: Message) -> Undo | None:
    return Undo(*json.loads(message.extra_tags)) if message.extra_tags else None
