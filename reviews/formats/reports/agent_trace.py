"""`.ocr/agent-trace.log`: one JSON object to a line, laid out as docs/formats.md describes."""

from collections import defaultdict
from functools import partial
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.completion import status_of
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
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
    issues: list[Any] = []
    suppressed: list[Any] = []
    status: Name = ""


_SHARED = Event.model_fields.keys() & _Step.model_fields.keys()


def recognises(file: SourceFile) -> bool:
    return any(record.get("layout") == LAYOUT for record in objects_in(file.items()))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    traces: dict[str, _Trace] = defaultdict(_Trace)
    for line, data in file.records():
        if step := problems.parse(_Step, data, f"line {line}"):
            with problems.guard(f"line {line}"):
                traces[step.run_id].add(step, f"line {line}", problems)
    return [_run(key, trace) for key, trace in traces.items()]


class _Trace:
    def __init__(self) -> None:
        self.steps: list[_Step] = []
        self.claims: list[Claim] = []
        self.events: list[Event] = []

    def add(self, step: _Step, place: str, problems: Problems) -> None:
        key = str(len(self.steps) if step.seq is None else step.seq)
        self.steps.append(step)
        for name, items in ("issues", step.issues), ("suppressed", step.suppressed):
            make = partial(native.Issue.claim, suppressed=name == "suppressed")
            self.claims += problems.build(native.Issue, items, f"{place}.{name}", make)
        self.events.append(Event(key=key, kind=step.type, **step.model_dump(include=_SHARED)))


def _run(key: str, trace: _Trace) -> RunRecord:
    start = trace.steps[0]
    end = next((step for step in trace.steps if step.type == EventKind.END), None)
    return RunRecord(
        key=key,
        tool=native.TOOL,
        status=status_of(end.status) if end else RunStatus.INCOMPLETE,
        commit=start.commit,
        branch=start.branch,
        pull_request=start.pull_request,
        started_at=start.at if start.type == EventKind.START else None,
        duration_ms=end.duration_ms if end else None,
        mode=start.mode,
        policy_version=start.policy_version,
        claims=tuple(trace.claims),
        events=tuple(trace.events),
    )
