"""Find the secrets in a change with the Kingfisher scanner, which works offline.

Redaction hides whatever might be a secret. A finding stops a merge, so it needs better evidence.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kingfisher_sdk import DetectionPolicy, Finding, Rules, ScanInput, Scanner

from reviews.domain.redaction import MARK
from reviews.domain.review.change import ChangedFile, Hunk, Line

_OWN_RULES = Path(__file__).with_name("secret_rules.yaml")
_GUESSES = "ocr-web.guess.", "betterleaks.generic-credential-uri", "betterleaks.curl-auth"
_PLACEHOLDER = re.compile(
    r"(?i)^(?:[<{\[.~]|!!|\$\w+$|%\w+%$)|\$[{(]|\{\w*\}|%[s(]|://|(.)\1{3}|1234|abc123|abcd"
    r"|example|sample|dummy|fake|test|mock|change.?me|your|placeholder"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^A-Za-z0-9_. /-]")


class Secret(NamedTuple):
    lines: Sequence[Line]
    value: str
    description: str


@cache
def _scanner() -> Scanner:
    """Compiling the rules takes seconds once on each machine. Threads may share the scanner."""
    policy = DetectionPolicy(markup_context=False)
    return Scanner(Rules([_OWN_RULES]), base64=False, policy=policy)


def added_secrets(path: str, hunk: Hunk) -> Iterator[Secret]:
    """In line order, and one for a line however many rules match it."""
    reported = 0
    for secret in _secrets(path, [line for line in hunk.lines if line.number]):
        if secret.lines[0].number > reported and any(line.sign == "+" for line in secret.lines):
            reported = secret.lines[-1].number
            yield secret


def without_secrets(file: ChangedFile) -> ChangedFile:
    """Also hide the secrets that only the scanner knows, in added, kept and removed lines."""
    return replace(file, hunks=[_hidden(file.path, hunk) for hunk in file.hunks])


def _hidden(path: str, hunk: Hunk) -> Hunk:
    texts: dict[Line, str] = {}
    for secret in _secrets(path, hunk.lines):
        for line, part in zip(secret.lines, secret.value.split("\n"), strict=False):
            if part.strip():
                texts[line] = texts.get(line, line.text).replace(part.strip(), MARK)
    return replace(hunk, lines=[ln._replace(text=texts.get(ln, ln.text)) for ln in hunk.lines])


def _secrets(path: str, lines: Sequence[Line]) -> list[Secret]:
    data = "".join(f"{line.raw}\n" for line in lines).encode()
    found = filter(_is_credible, _scanner().scan_input(ScanInput(path, data)))
    ordered = sorted(found, key=lambda f: (f.location["line"], f.rule_id.startswith(_GUESSES)))
    return [
        Secret(lines[f.location["line"] - 1 : f.location["end_line"]], f.secret, f.rule_name)
        for f in ordered
    ]


def _is_credible(found: Finding) -> bool:
    return found.visible and (not found.rule_id.startswith(_GUESSES) or _looks_random(found.secret))


def _looks_random(value: str) -> bool:
    """Random text changes between capitals, small letters and digits more often than names do."""
    pieces = _PIECE.findall(value)
    longest_average = 3.5 if any(map(str.isdigit, value)) else 2.5
    return (
        len(pieces) > 3
        and sum(map(len, pieces)) / len(pieces) <= longest_average
        and not _PLACEHOLDER.search(value)
    )
