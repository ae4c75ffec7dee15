"""The JSON format that a reviewing model is asked for, and the parser for its answers."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from reviews.domain.errors import UnreadableFile
from reviews.domain.fields import storable
from reviews.domain.findings.records import Claim, Problem
from reviews.domain.findings.taxonomy import Category
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.domain.redaction import redact
from reviews.formats.parsing import Problems
from reviews.formats.reports.native import Issue

MAX_ISSUES = 200
MAX_SUMMARY_CHARS = 1000
MAX_RISKS, MAX_RISK_CHARS = 5, 300
FORMAT = (
    "Answer with one JSON object and nothing else:\n"
    '{"issues": [{"file": "path", "line_start": 1, "line_end": 1, '
    '"severity": "critical|high|medium|low", '
    f'"category": "{"|".join(Category)}", '
    '"message": "what is wrong", "suggestion": "what to do", "replacement": "code", '
    '"confidence": 0.8}], '
    '"summary": "what the change does, in a sentence or two", "risks": ["what could go wrong"]}\n'
    "Give a replacement only if it can take the place of exactly the lines from line_start to "
    "line_end: indented, and without numbers or signs. "
    'With nothing to report, "issues" is [].'
)
_START = re.compile(
    r'\{\s*"(?:issues|findings|summary|fixed)"|(?:\A\s*|```\w*\s*|^)(?=[{\[])', re.MULTILINE
)
_DAMAGED = "its JSON is damaged or cut off"
# Small models copy these from the format. The replacement would be offered as a fix.
_PLACEHOLDERS = {
    *("what is wrong", "what to do", "code", "what could go wrong"),
    "what the change does, in a sentence or two",
}
# The diff may have steered the model, so it cannot name a reviewer or dispute its own finding.
_TRUSTED = {
    *("message", "path", "line_start", "line_end", "severity"),
    *("category", "suggestion", "replacement", "confidence"),
}


class Answer(NamedTuple):
    """A model's parsed review of one packet."""

    claims: list[Claim]
    problems: tuple[Problem, ...]
    """What was wrong with the issues that are left out."""
    fixed: frozenset[str]
    summary: str
    risks: list[str]


def read(text: str) -> tuple[list[Claim], tuple[Problem, ...]]:
    """The answer's claims, and a problem for each issue that could not be read."""
    answer = parse(text)
    return answer.claims, answer.problems


def parse(text: str) -> Answer:
    """Parse a model's answer.

    Only the issues are required, and other malformed parts are ignored.
    """
    (items, rest), problems = _issues_in(text), Problems()
    if len(items) > MAX_ISSUES:
        problems.add("issues", f"more than {MAX_ISSUES}; the rest are left out")
    claims = []
    for issue in problems.each(Issue, items[:MAX_ISSUES], "issues"):
        if issue.message in _PLACEHOLDERS:
            problems.add("issues", "one only repeats the example of the format")
        else:
            claims.append(_claim(issue))
    return Answer(
        claims,
        tuple(p for p in problems.all() if "field is left out" not in p.cause),
        frozenset(_texts(rest.get("fixed"), MAX_ISSUES, MAX_NAME_CHARS)),
        "".join(_texts(rest.get("summary"), 1, MAX_SUMMARY_CHARS)),
        _texts(rest.get("risks"), MAX_RISKS, MAX_RISK_CHARS),
    )


def _claim(issue: Issue) -> Claim:
    fields = issue.model_dump(include=_TRUSTED)
    for name in "suggestion", "replacement":
        if fields[name].strip() in (*_PLACEHOLDERS, issue.message):
            fields[name] = ""
    return Issue.model_construct(**fields).claim()


def _texts(value: object, most: int, chars: int) -> list[str]:
    """A value as a list of short, redacted lines. Numbers count too, since an ID may be one."""
    given = value[:most] if isinstance(value, list) else [value]
    texts = (redact(storable(str(item))) for item in given if type(item) in (str, int))
    return [
        " ".join(text.split())[:chars] for text in texts if text.strip() not in ("", *_PLACEHOLDERS)
    ]


def _issues_in(text: str) -> tuple[list[Any], dict[str, Any]]:
    """Find the JSON among any prose and code fences. Returns its issues and the whole object."""
    decoder, found = json.JSONDecoder(strict=False), []
    starts = _START.finditer(text)
    for start in islice(starts, 50):
        at = start.start() if start[0].startswith("{") else start.end()
        try:
            data = decoder.raw_decode(text, at)[0]
        except (ValueError, RecursionError):
            if start[0].endswith(('"issues"', '"findings"')):
                raise UnreadableFile(_DAMAGED) from None
            continue
        items = data.get("issues", data.get("findings")) if isinstance(data, dict) else data
        if isinstance(items, list) and (isinstance(data, dict) or not text[:at].strip("` \njson")):
            found.append((items, data if isinstance(data, dict) else {}))
    if not found:
        is_begun = re.search(r'"issues"\s*+:\s*+\[', text)
        raise UnreadableFile(_DAMAGED if is_begun else "it is not the JSON that was asked for")
    return max(found, key=lambda pair: len(pair[0]))
