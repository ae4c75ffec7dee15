"""Read what a commit message says about its review."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reviews.domain.links.issue_keys import issue_keys
from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.formats.trailers import Trailer, trailers, well_known_key

MAX_STATUS_CHARS = 40

_APPROVING_KEYS = {"reviewed-by", "approved-by", "acked-by", "reviewer", "reviewers"}
_NOTE_SEPARATOR = re.compile(r"[:：;,，(]| [-–—] |(?= by )")
_APPROVAL_LINE = re.compile(r"reviewed[:：] *approved\b(?: +by +([^\n)\]]+))?", re.IGNORECASE)
_REVIEWED_BY_IN_SUBJECT = re.compile(r"\breviewed by ([^;]+)", re.IGNORECASE)
_MERGES = re.compile(r"\([#!](\d{1,9})\)$|^Merge pull request #(\d{1,9})\b")
_MERGES_ON_GITLAB = re.compile(r"^See merge request \S*!(\d{1,9})$", re.MULTILINE)
_VERDICT = re.compile(r"([0-9a-f]{12})\W+(false\W?positive|won\W?t\W?fix|\w+)[\s:,;–—-]*(.*)", re.I)
_BETWEEN_PEOPLE = re.compile(r"[,，;] *(?:and )?| and |(?<=>) ")


@dataclass(slots=True)
class Message:
    """A parsed commit message, with what it says about its review."""

    subject: str
    body: str
    trailers: list[Trailer]
    review_status: str
    review_note: str
    approvals: list[str]
    issue_keys: list[str]


def read_message(text: str) -> Message:
    text = text.replace("\r\n", "\n").removeprefix("\ufeff").strip()
    subject, body = _split(text)
    found = trailers(body)
    status, note = review_status(found)

    approvals = [
        person
        for key, value in found
        if key.lower().replace("_", "-") in _APPROVING_KEYS
        for person in _people(value)
    ]
    lowered = text.lower()
    if "approved" in lowered:
        for approval in _APPROVAL_LINE.finditer(text):
            status = status or "approved"
            approvals += _people(approval[1] or "")
    if "reviewed by" in lowered and (named := _REVIEWED_BY_IN_SUBJECT.search(subject)):
        approvals += _people(named[1])
    people = list(dict.fromkeys(approvals))
    return Message(subject, body, found, status, note, people, issue_keys(text))


def review_status(found: list[Trailer]) -> tuple[str, str]:
    """The last `Review-Status`, as a lower-case status and its note."""
    for key, value in reversed(found):
        if key.lower() == "review-status" and value:
            status, *note = _NOTE_SEPARATOR.split(value, maxsplit=1)
            rest = "".join(note).strip()
            rest = rest if "(" in rest else rest.removesuffix(")")
            return status.strip(" .").lower()[:MAX_STATUS_CHARS], rest
    return "", ""


def merged_request(message: Message) -> int | None:
    """The pull request that a merge or squash commit names."""
    found = _MERGES.search(message.subject) if message.subject.endswith(")") else None
    if not found and message.subject.startswith("Merge "):
        found = _MERGES.match(message.subject) or _MERGES_ON_GITLAB.search(message.body)
    return int(found[found.lastindex or 1]) if found else None


class StatedVerdict(NamedTuple):
    """A verdict that a commit gives in a `Review-Verdict` trailer."""

    finding_id: str
    outcome: Outcome
    reason: str


def stated_verdicts(found: list[Trailer]) -> Iterator[StatedVerdict]:
    """The valid `Review-Verdict` trailers among these."""
    for key, value in found:
        if key.lower() == "review-verdict" and (said := _VERDICT.match(value)):
            finding_id, word, reason = said.group(1, 2, 3)
            outcome = outcome_of(word)
            if outcome and outcome != Outcome.OPEN:
                yield StatedVerdict(finding_id.lower(), outcome, reason)


def _split(text: str) -> tuple[str, str]:
    """Split a commit message into its subject and body.

    As in git, the subject is the whole first paragraph, but here a trailer ends it early.
    """
    lines: list[str] = []
    start = 0
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        line = text[start:end].strip()
        if not line or (lines and well_known_key(line)):
            break
        lines.append(line)
        start = end + 1
    return " ".join(lines), text[start:].lstrip("\n")


def _people(value: str) -> list[str]:
    if value.count("<") == 1 and value.endswith(">"):
        return [value]
    return [person for part in _BETWEEN_PEOPLE.split(value) if (person := part.strip(" ."))]
