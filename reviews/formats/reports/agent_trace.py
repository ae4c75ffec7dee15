"""`.ocr/agent-trace.log`: one JSON object to a line, laid out as docs/formats.md describes."""

from functools import partial
from typing import Any

from pydantic import Field

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.completion import status_of
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.formats.intake.allowance import RUNS
from reviews.formats.parsing import Loose, Problems, Sha, objects_in
from reviews.formats.reports import native
from reviews.formats.source_file import SourceFile

NAME = "agent-trace"
LAYOUT = "ocr-trace/1"


class _Step(Loose):
    run_id: Name
    type: EventKind
    seq: Count | None = None
    at: Time | None = None
    title: Text = ""
    subject: Text = ""
    model: Name = ""
    body: Text = ""
    result: Text = ""
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    duration_ms: Count | None = None

    commit: Sha = ""
    branch: Name = ""
    pull_request: Ordinal = None
    mode: Name = ""
    policy_version: Ordinal = None
    issues: list[Any] = Field(default_factory=list)
    suppressed: list[Any] = Field(default_factory=list)
    status: Name = ""


_SHARED = Event.model_fields.keys() & _Step.model_fields.keys()


def recognises(file: SourceFile) -> bool:
    return any(record.get("layout") == LAYOUT for record in objects_in(file.items()))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    traces: dict[str, _Trace] = {}
    for line, data in file.records():
        if step := problems.parse(_Step, data, f"line {line}"):
            with problems.guard(f"line {line}"):
                if step.run_id not in traces:
                    problems.allowance.count(RUNS)
                    traces[step.run_id] = _Trace(step)
                traces[step.run_id].add(step, f"line {line}", problems)
    return [trace.run() for trace in traces.values()]


class _Trace:
    def __init__(self, start: _Step) -> None:
        self.start = RunRecord(
            key=start.run_id,
            tool=native.TOOL,
            status=RunStatus.INCOMPLETE,
            commit=start.commit,
            branch=start.branch,
            pull_request=start.pull_request,
            started_at=start.at if start.type == EventKind.START else None,
            mode=start.mode,
            policy_version=start.policy_version,
        )
        self.ending: dict[str, Any] = {}
        self.claims: list[Claim] = []
        self.events: list[Event] = []

    def add(self, step: _Step, place: str, problems: Problems) -> None:
        key = str(len(self.events) if step.seq is None else step.seq)
        if step.type == EventKind.END and not self.ending:
            self.ending = {"status": status_of(step.status), "duration_ms": step.duration_ms}
        for name, items in ("issues", step.issues), ("suppressed", step.suppressed):
            if items:
                make = partial(native.Issue.claim, suppressed=name == "suppressed")
                self.claims += problems.build(native.Issue, items, f"{place}.{name}", make)
        event = Event(key=key, kind=step.type, **{name: getattr(step, name) for name in _SHARED})
        problems.allowance.keep(event)
        self.events.append(event)

    def run(self) -> RunRecord:
        read = {"claims": tuple(self.claims), "events": tuple(self.events)}
        return self.start.model_copy(update=self.ending | read)
