"""The session trace of alibaba/open-code-review (`ocr`)."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from reviews.domain.fields import Count, Name, Text, Time
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.formats.intake import json_size
from reviews.formats.intake.allowance import RUNS, STEPS, Allowance, check_text
from reviews.formats.parsing import Loose, Many, Problems, Sha, at, objects_in, word_of
from reviews.formats.reports import ocr_report
from reviews.formats.source_file import SourceFile

NAME = "ocr-session"

_FILTER_TASK = "review_filter_task"
_KINDS = {
    "session_start": EventKind.START,
    "llm_request": EventKind.PROMPT,
    "llm_response": EventKind.ANSWER,
    "llm_error": EventKind.ERROR,
    "tool_call": EventKind.TOOL_CALL,
    "review_item_done": EventKind.RESULT,
    "review_item_reused": EventKind.RESULT,
    "review_item_failed": EventKind.ERROR,
    "session_end": EventKind.END,
}


class _Turn(Loose):
    role: Name = ""
    content: Any = ""


class _Call(Loose):
    name: Name = ""
    arguments: Any = ""


class _Entry(Loose):
    type: Name
    session: Name = at("sessionId")
    uuid: Name = ""
    timestamp: Time | None = None
    subject: Text = at("filePath", default="")
    task: Name = at("taskType", default="")
    model: Name = ""
    duration_ms: Count | None = None

    branch: Name = at("gitBranch", default="")
    mode: Name = at("reviewMode", default="")
    commit: Sha = at("diffCommit", "diffTo", default="")
    parent: Name = at("resumedFrom", "parent_run_id", default="")
    messages: Many[_Turn] = Field(default_factory=list)
    content: Text = ""
    reasoning_content: Text = ""
    tool_calls: Many[_Call] = Field(default_factory=list)
    tokens_in: Count | None = at("usage.prompt_tokens", default=None)
    tokens_out: Count | None = at("usage.completion_tokens", default=None)
    tool_name: Name = ""
    arguments: Any = ""
    result: Text = ""
    error: Text = ""
    comments: list[Any] = Field(default_factory=list)
    duration_seconds: Annotated[float, Field(ge=0, le=2_000_000)] = 0
    llm_failures: Count = 0
    run_manifest: ocr_report.Manifest = at(
        "run_manifest", default=ocr_report.Manifest.model_construct()
    )


def recognises(file: SourceFile) -> bool:
    return any(
        "sessionId" in data and word_of(data.get("type")) in _KINDS
        for data in objects_in(file.items())
    )


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    sessions: dict[str, _Session] = {}
    for line, data in file.records():
        if entry := problems.parse(_Entry, data, f"line {line}"):
            found = ocr_report.claims(entry.comments, f"line {line}.comments", problems)
            with problems.guard(f"line {line}"):
                if entry.session not in sessions:
                    problems.allowance.count(RUNS)
                    sessions[entry.session] = _Session(entry, problems.allowance)
                sessions[entry.session].add(entry, found)
    return [session.run() for session in sessions.values()]


class _Ending(NamedTuple):
    state: str
    had_failures: bool


class _Session:
    """Builds a run from a session's entries.

    They are large, so it keeps only what the run needs.
    """

    def __init__(self, start: _Entry, allowance: Allowance) -> None:
        self.allowance = allowance
        self.facts: dict[str, Any] = {
            "key": start.session,
            "parent_key": start.parent,
            "model": start.model,
            "commit": start.commit,
            "branch": start.branch,
            "started_at": start.timestamp,
        }
        self.ending: _Ending | None = None
        self.keys: set[str] = set()
        self.types: set[str] = set()
        self.claims: list[Claim] = []
        self.events: list[Event] = []
        # For each file and task, the roles and contents of the conversation that was last sent.
        self.sent: dict[tuple[str, str], list[tuple[str, Any]]] = {}

    def add(self, entry: _Entry, claims: list[Claim]) -> None:
        key = entry.uuid or str(len(self.keys))
        if key in self.keys:
            return
        self.keys.add(key)
        self.types.add(entry.type)
        self.claims += claims
        if entry.type == "session_end" and not self.ending:
            self._end(entry)
        if kind := _KINDS.get(entry.type):
            self._note(
                Event(
                    key=key,
                    kind=kind,
                    at=entry.timestamp,
                    title=entry.tool_name or _words(entry.task.removesuffix("_task") or entry.type),
                    subject="" if entry.subject.startswith("__") else entry.subject,
                    model=entry.model,
                    body=self._body(entry, claims),
                    result=entry.result,
                    tokens_in=entry.tokens_in,
                    tokens_out=entry.tokens_out,
                    duration_ms=entry.duration_ms,
                )
            )
        if entry.type == "llm_response" and entry.task == _FILTER_TASK:
            request = self.sent.get((entry.subject, entry.task))
            asked = _as_text(request[-1][1]) if request else ""
            self.allowance.repeat(len(asked))
            for event in _dropped(key, entry, asked, self.allowance):
                self._note(event)

    def _note(self, event: Event) -> None:
        self.allowance.count(STEPS)
        self.allowance.keep(event)
        self.events.append(event)

    def _end(self, end: _Entry) -> None:
        manifest = end.run_manifest
        self.ending = _Ending(manifest.terminal_state, bool(end.llm_failures))
        self.facts |= {
            "parent_key": manifest.parent_run_id or self.facts["parent_key"],
            "commit": manifest.commit or self.facts["commit"],
            "warnings": tuple(manifest.warnings),
            "duration_ms": round(end.duration_seconds * 1000),
        }
        self.allowance.keep(RunRecord(tool=ocr_report.TOOL, **self.facts))

    def _body(self, entry: _Entry, claims: list[Claim]) -> str:
        if entry.type == "llm_request":
            # Each request repeats the conversation so far; only what is new is worth reading.
            earlier = self.sent.get((entry.subject, entry.task), [])
            turns = [(turn.role, turn.content) for turn in entry.messages]
            self.sent[entry.subject, entry.task] = turns
            repeated = len(earlier) if turns[: len(earlier)] == earlier else 0
            new = turns[repeated:] or turns
            return _joined(f"[{role}]\n{_as_text(content)}" for role, content in new if content)
        calls = (f"{call.name}({_as_text(call.arguments)})" for call in entry.tool_calls)
        found = (claim.message for claim in claims)
        said = entry.reasoning_content, entry.content, _as_text(entry.arguments), entry.error
        return _joined(filter(None, chain(said, calls, found)))

    def run(self) -> RunRecord:
        return RunRecord(
            tool=ocr_report.TOOL,
            status=self._status(),
            claims=tuple(self.claims),
            events=tuple(self.events),
            **self.facts,
        )

    def _status(self) -> RunStatus:
        if self.ending is None:
            return RunStatus.INCOMPLETE
        if stated := ocr_report.STATUSES.get(self.ending.state):
            return stated
        if "review_item_failed" in self.types:
            succeeded = self.types & {"review_item_done", "review_item_reused"}
            return RunStatus.PARTIAL if succeeded else RunStatus.FAILED
        if self.ending.had_failures and "llm_response" not in self.types:
            return RunStatus.FAILED
        return RunStatus.COMPLETE if len(self.keys) > 2 else RunStatus.SKIPPED


def _dropped(key: str, answer: _Entry, asked: str, allowance: Allowance) -> Iterator[Event]:
    """Yield an event for each finding that the tool's own review filter dropped.

    The filter answers with IDs, so the findings are looked up in the request that it was sent.
    """
    offered = _json_from(asked, asked.rfind('[{"id":'), allowance)
    comments = {word_of(c.get("id")): c for c in objects_in(_listed(offered))}
    ids, reasons = _json_from(answer.content, answer.content.find("["), allowance), None
    for call in answer.tool_calls:
        if call.name == "report_incorrect_comments":
            verdict = _json_from(_as_text(call.arguments), 0, allowance)
            if isinstance(verdict, dict):
                ids, reasons = verdict.get("comment_ids"), verdict.get("analysis")
    STEPS.check(max(len(_listed(ids)), len(_listed(reasons))))
    why = [_as_text(reason) for reason in _listed(reasons)]
    dropped = list(dict.fromkeys(map(word_of, _listed(ids))))
    together = "\n".join(why)
    for index, comment_id in enumerate(dropped):
        if comment := comments.get(comment_id):
            yield Event(
                key=f"{key[:100]}:{index}",
                kind=EventKind.DROPPED,
                at=answer.timestamp,
                title="review filter",
                subject=_as_text(comment.get("path") or answer.subject),
                body=_as_text(comment.get("content")),
                result=(why[index] if len(why) == len(dropped) else together)
                or "The reviewer's own filter judged it incorrect, and gave no reason.",
            )


def _json_from(text: str, start: int, allowance: Allowance) -> Any:
    if start < 0:
        return None
    # JSON inside a string was measured as text, and may take far more as values.
    allowance.hold(json_size.measure(text[start:].encode(errors="replace")).memory)
    try:
        return json.JSONDecoder().raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def _joined(parts: Iterable[str]) -> str:
    taken, size = [], 0
    for part in parts:
        check_text(size := size + len(part))
        taken.append(part)
    return "\n\n".join(taken)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    # With escapes a text is never wide, so this is the safe way to learn its size.
    check_text(len(escaped := json.dumps(value)))
    return json.dumps(value, ensure_ascii=False) if "\\u" in escaped else escaped


def _words(name: str) -> str:
    return re.sub(r"_+", " ", name)
