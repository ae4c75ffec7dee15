"""Messages that carry a button to take the action back."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest


class Undo(NamedTuple):
    url: str
    fields: list[tuple[str, str]]


def offer_undo(request: HttpRequest, text: str, url: str, **fields: str | Sequence[str]) -> None:
    """Say what happened, beside an Undo button that posts these fields and `next` to the URL."""
    pairs = [
        (name, value)
        for name, given in fields.items()
        for value in ([given] if isinstance(given, str) else given)
    ]
    messages.success(request, text, extra_tags=json.dumps(Undo(url, pairs)))


def undo_of(message: Message) -> Undo | None:
    return Undo(*json.loads(message.extra_tags)) if message.extra_tags else None
