"""Filters such as `path:src/api`, and the tags in the index that they match."""

import re
from datetime import date

from knowledge.search.query import NO_DAY, Days, Node, Tag, TagPattern
from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Severity, category_of, severity_of

EXACT = "repo", "kind", "category", "severity", "outcome", "status"
PARTIAL = "author", "reviewer"
NAMES = (*EXACT, *PARTIAL, "path", "after", "before")

_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


def tag(name: str, value: str) -> str:
    return f"{name}={'␣'.join(value.casefold().split())[:500]}"


def filter_of(name: str, value: str) -> Node:
    if name in ("after", "before"):
        day = _day(name, value)
        return Days(first=day) if name == "after" else Days(first=NO_DAY + 1, last=day - 1)
    if name in PARTIAL:
        return TagPattern(f"{name}=.*{_pattern(value.removeprefix('@'))}.*")
    if name == "path":
        path = value.replace("\\", "/").removeprefix("./").strip("/")
        return TagPattern(f"path=(.*/)?{_pattern(path)}(/.*)?")
    return Tag(tag(name, _usual_word(name, value)))


def _usual_word(name: str, value: str) -> str:
    if name == "category":
        return category_of(value) or value
    if name == "severity" and severity_of(value) != Severity.UNKNOWN:
        return severity_of(value)
    if name == "kind":
        return value.lower().removesuffix("s").replace("-", "_")
    return value.replace("-", "_").replace("'", "") if name == "outcome" else value


def _pattern(glob: str) -> str:
    pieces = re.split(r"\*+/?", tag("", glob)[1:200], maxsplit=3)
    return ".*".join(_SPECIAL.sub(r"\\\g<0>", piece) for piece in pieces)


def _day(name: str, value: str) -> int:
    found = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", value)
    try:
        if found:
            return date(*(int(part or 1) for part in found.groups())).toordinal()
    except ValueError:
        pass
    raise UserError(f"{name}: takes a date such as 2026-03-31, 2026-03 or 2026, not {value!r}.")
