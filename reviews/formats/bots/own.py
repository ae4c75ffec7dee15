"""The layout of what ocr-web's own bot posts, and the commands that people give it."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

NAME = "ocr-web"
MARK = f"<!-- {NAME}:"
CAUSE, ADVICE = f"{MARK}cause -->", f"{MARK}advice -->"
"""The markers before and after a finding's message."""
BREAK = "\N{ZERO WIDTH SPACE}"
"""Inserted into quoted text so that the forge does not act on it, as it would on a mention."""

OPENING = re.compile(rf"\A{MARK}(finding|summary|review|answer)(?: (\S{{1,2000}}))? -->")


class Marker(NamedTuple):
    """The hidden HTML comment that identifies a post by ocr-web's own bot."""

    kind: str
    fields: Mapping[str, str]


def marker(kind: str, /, **fields: object) -> str:
    """Write a marker. It counts only at the start of a comment, where quoted text cannot be."""
    return " ".join(filter(None, [MARK + kind, urlencode(fields), "-->"]))


def marker_in(body: str) -> Marker | None:
    found = OPENING.match(body)
    return Marker(found[1], dict(parse_qsl(found[2] or ""))) if found else None


def finding_in(body: str) -> Mapping[str, str]:
    """The fields of a finding's marker. Empty for any other comment."""
    found = marker_in(body)
    return found.fields if found and found.kind == "finding" and found.fields.get("by") else {}


def message_in(body: str) -> str:
    message = body.partition(CAUSE)[2].partition(ADVICE)[0]
    return message.replace(BREAK, "").replace("\r\n", "\n").strip()
