"""The session trace of alibaba/open-code-review (`ocr`)."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from reviews.domain.fields import Count, Name, Text, Time
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.formats.parsing import Loose, Problems, Sha, at, objects_in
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
    messages: list[_Turn] = []
    content: Text = ""
    reasoning_content: Text = ""
    tool_calls: list[_Call] = []
    tokens_in: Count | None = at("usage.prompt_tokens", default=None)
    tokens_out: Count | None = at("usage.completion_tokens", default=None)
    tool_name: Name = ""
    arguments: Any = ""
    result: Text = ""
    error: Text = ""
    comments: list[Any] = []
    duration_seconds: Annotated[float, Field(ge=0, le=2_000_000)] = 0
    llm_failures: Count = 0
    run_manifest: ocr_report.Manifest = ocr_report.Manifest.model_construct()


def recognises(file: SourceFile) -> bool:
    return any(
        "sessionId" in data and str(data.get("type")) in _KINDS for data in objects_in(file.items())
    )


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    sessions: dict[str, _Session] = defaultdict(_Session)
    for line, data in file.records():
        if entry := problems.parse(_Entry, data, f"line {line}"):
            found = ocr_report.claims(entry.comments, f"line {line}.comments", problems)
            with problems.guard(f"line {line}"):
                sessions[entry.session].add(entry, found)
    return [session.run(key) for key, session in sessions.items()]


class _Session:
    def __init__(self) -> None:
        self.entries: dict[str, _Entry] = {}
        self.claims: list[Claim] = []
        self.events: list[Event] = []
        # For each file and task, the conversation that was last sent.
        self.sent: dict[tuple[str, str], list[_Turn]] = {}

    def add(self, entry: _Entry, claims: list[Claim]) -> None:
        key = entry.uuid or str(len(self.entries))
        if key in self.entries:
            return
        self.entries[key] = entry
        self.claims += claims
        if kind := _KINDS.get(entry.type):
            self.events.append(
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
            self.events += _dropped(key, entry, self.sent.get((entry.subject, entry.task), []))

    def _body(self, entry: _Entry, claims: list[Claim]) -> str:
        if entry.type == "llm_request":
            # Each request repeats the conversation so far; only what is new is worth reading.
            earlier = self.sent.get((entry.subject, entry.task), [])
            self.sent[entry.subject, entry.task] = entry.messages
            repeated = len(earlier) if entry.messages[: len(earlier)] == earlier else 0
            turns = entry.messages[repeated:] or entry.messages
            return "\n\n".join(f"[{t.role}]\n{_as_text(t.content)}" for t in turns if t.content)
        calls = (f"{call.name}({_as_text(call.arguments)})" for call in entry.tool_calls)
        found = (claim.message for claim in claims)
        said = entry.reasoning_content, entry.content, _as_text(entry.arguments), entry.error
        return "\n\n".join(filter(None, [*said, *calls, *found]))

    def run(self, key: str) -> RunRecord:
        entries = list(self.entries.values())
        start = entries[0]
        end = next((entry for entry in entries if entry.type == "session_end"), None)
        manifest = end.run_manifest if end else ocr_report.Manifest()
        return RunRecord(
            key=key,
            parent_key=manifest.parent_run_id or start.parent,
            tool=ocr_report.TOOL,
            model=start.model,
            status=ocr_report.STATUSES.get(manifest.terminal_state) or _status(entries, end),
            warnings=tuple(manifest.warnings),
            commit=manifest.commit or start.commit,
            branch=start.branch,
            started_at=start.timestamp,
            duration_ms=round(end.duration_seconds * 1000) if end else None,
            claims=tuple(self.claims),
            events=tuple(self.events),
        )


def _status(entries: list[_Entry], end: _Entry | None) -> RunStatus:
    if end is None:
        return RunStatus.INCOMPLETE
    types = {entry.type for entry in entries}
    if "review_item_failed" in types:
        succeeded = types & {"review_item_done", "review_item_reused"}
        return RunStatus.PARTIAL if succeeded else RunStatus.FAILED
    if end.llm_failures and "llm_response" not in types:
        return RunStatus.FAILED
    return RunStatus.COMPLETE if len(entries) > 2 else RunStatus.SKIPPED


def _dropped(key: str, answer: _Entry, request: list[_Turn]) -> Iterator[Event]:
    """The filter answers with ids, which only its request ties to the findings."""
    asked = _as_text(request[-1].content) if request else ""
    offered = _json_from(asked, asked.rfind('[{"id":'))
    comments = {str(c.get("id")): c for c in _listed(offered) if isinstance(c, dict)}
    ids, reasons = _json_from(answer.content, answer.content.find("[")), None
    for call in answer.tool_calls:
        verdict = _json_from(_as_text(call.arguments), 0)
        if call.name == "report_incorrect_comments" and isinstance(verdict, dict):
            ids, reasons = verdict.get("comment_ids"), verdict.get("analysis")
    why = [_as_text(reason) for reason in _listed(reasons)]
    dropped = list(dict.fromkeys(map(str, _listed(ids))))
    for index, comment_id in enumerate(dropped):
        if comment := comments.get(comment_id):
            yield Event(
                key=f"{key[:100]}:{index}",
                kind=EventKind.DROPPED,
                at=answer.timestamp,
                title="review filter",
                subject=_as_text(comment.get("path") or answer.subject),
                body=_as_text(comment.get("content")),
                result=(why[index] if len(why) == len(dropped) else "\n".join(why))
                or "The reviewer's own filter judged it incorrect, and gave no reason.",
            )


def _json_from(text: str, start: int) -> Any:
    try:
        return json.JSONDecoder().raw_decode(text, start)[0] if start >= 0 else None
    except (ValueError, RecursionError):
        return None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _words(name: str) -> str:
    return re.sub(r"_+", " ", name)
