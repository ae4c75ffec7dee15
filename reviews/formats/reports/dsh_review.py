"""The Markdown report of dsh-review: a header, then each reviewer's answer under a heading."""

import re

from reviews.domain.errors import TooLarge
from reviews.domain.fields import storable, storable_path
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.domain.findings.taxonomy import severity_of
from reviews.domain.limits import MAX_TEXT_BYTES
from reviews.formats.intake.allowance import FINDINGS, STEPS, check_memory, is_past
from reviews.formats.parsing import Problems, clean_path
from reviews.formats.source_file import SourceFile

NAME = "dsh-review"

_HEADER = re.compile(r"^## *评审范围", re.MULTILINE)
_HEADER_IN_BYTES = re.compile(_HEADER.pattern.encode(), re.MULTILINE)
_SECTION = re.compile(
    r"^### (?:[^`\n]*`([\w.:@/-]{1,64})`[^\n（(]{0,4}[（(].*|材料说明.*|配置告警.*|完整报告.*)$",
    re.MULTILINE,
)
_MODE = re.compile(r"^[-*] +\**模式\**[:：]\** *`?([^\s`（(]+)", re.MULTILINE)
_FAILED = re.compile(r"\*\*失败[:：]?\*\*")
_FINDING = re.compile(r"(?:[-*+#]{1,6} +|\d+[.)、] *)?\**\[(P[0-3])\]\** *(.*)")
# A finding runs on through the indented lines under it.
_BLOCK = re.compile(r".++(?:\n(?=[ \t]++[^\s\[*+-]).++)*+")
_PLACE = re.compile(r"[`*]*([^\s`*:：]{1,500}|[A-Za-z]:[^\s`:]{1,500})[:：]L?(\d{1,9})")
_LAST_LINE = re.compile(r"(?:[-–]L?(\d{1,9})|:\d+)?[`*]*")
_FILE = re.compile(r"`?([\w./-]{1,500}\.[A-Za-z]\w{0,9})`?")
_DASH = re.compile(r" ?[—―]++ ?| [–-]{1,2} ")


def recognises(file: SourceFile) -> bool:
    return not file.values and bool(_HEADER_IN_BYTES.search(file.data))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    if is_past(len(file.data), MAX_TEXT_BYTES):
        raise TooLarge(f"A report in Markdown has at most {MAX_TEXT_BYTES >> 20} MiB.")
    STEPS.check(file.data.count(b"\n### "))
    header, *parts = _SECTION.split(storable(file.text))
    claims: list[Claim] = []
    events: list[Event] = []
    for reviewer, text in zip(parts[::2], parts[1::2], strict=True):
        if reviewer:
            body = text.strip().removesuffix("---").strip()
            failed = bool(_FAILED.search(body[:200]))
            kind = EventKind.ERROR if failed else EventKind.ANSWER
            events.append(Event(key=str(len(events)), kind=kind, title=reviewer, body=body))
            problems.allowance.keep(events[-1])
            claims += _claims(body, reviewer, problems)
    failures = [event for event in events if event.kind == EventKind.ERROR]
    status = RunStatus.PARTIAL if failures else RunStatus.COMPLETE
    if len(failures) == len(events):
        status = RunStatus.FAILED if events else RunStatus.INCOMPLETE
    mode = _MODE.search(header)
    run = RunRecord(
        tool=NAME,
        status=status,
        summary=_HEADER.sub("", header).strip().removesuffix("---").strip(),
        mode=mode[1] if mode else "",
        claims=tuple(claims),
        events=tuple(events),
    )
    return [run]


def _claims(body: str, reviewer: str, problems: Problems) -> list[Claim]:
    claims = []
    for block in _BLOCK.finditer(body):
        first, _, rest = block[0].strip().partition("\n")
        if (found := _FINDING.match(first)) and found[2].strip():
            problems.allowance.count(FINDINGS)
            # Each word or part of it is a string of its own for a moment.
            check_memory(problems.allowance.kept + 50 * len(block[0]))
            with problems.guard(f"{reviewer}, at {first[:40]!r}"):
                claims.append(_claim(reviewer, found[1], found[2], " ".join(rest.split())))
                problems.allowance.keep(claims[-1])
    return claims


def _claim(reviewer: str, priority: str, text: str, more: str) -> Claim:
    """Parse one finding.

    The prompt asks for `place — problem — fix`; Codex writes `title — place`.
    """
    parts = [part.strip() for part in _DASH.split(text) if part.strip()] or [text]
    path, start, end = "", None, None
    for index in dict.fromkeys([0, len(parts) - 1]):
        if place := _PLACE.match(parts[index]):
            tail = _LAST_LINE.match(parts[index], place.end())
            assert tail
            path, start, end = place[1], int(place[2]), int(tail[1] or place[2])
            parts[index] = parts[index][tail.end() :].strip(" :：")
            break
        if len(parts) > 1 and (name := _FILE.fullmatch(parts[index])):
            path, parts[index] = name[1], ""
            break
    problem, *fix = [part for part in parts if part] or [text]
    return Claim(
        message="\n\n".join(filter(None, [problem, more])),
        suggestion=" — ".join(fix),
        reviewer=reviewer,
        path=storable_path(clean_path(path)),
        line_start=start,
        line_end=end,
        severity_stated=priority,
        severity=severity_of(priority),
    )
