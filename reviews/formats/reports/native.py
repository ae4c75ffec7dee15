"""The open-code-review JSON report, and the Hermes-style findings that share its fields."""

import re
from functools import partial
from itertools import islice
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.completion import status_of
from reviews.domain.findings.records import DISMISSED, Claim, Misreading, RunRecord, Statement
from reviews.domain.findings.taxonomy import (
    ReviewerKind,
    annotation_severity,
    category_of,
    severity_of,
)
from reviews.formats.intake.allowance import RUNS
from reviews.formats.parsing import (
    COUNTED,
    Location,
    Loose,
    Many,
    Message,
    Problems,
    Sha,
    any_has,
    at,
    plain_path,
)
from reviews.formats.source_file import SourceFile

NAME = "report"
TOOL = "ocr-report"

_LISTS = "issues", "findings", "comments"
_KINDS = {"human": ReviewerKind.HUMAN, "pattern": ReviewerKind.TOOL, "tool": ReviewerKind.TOOL}
_REVIEWER_FOLDER = re.compile(r"(?:^|/)reviews/([^/]{1,200})/[^/]+$")
_LINE_RANGE = re.compile(r"L?(\d++) *+[-–] *+L?(\d++)")


def _fraction(value: object) -> object:
    if isinstance(value, str) and value.strip().endswith("%"):
        return float(value.strip()[:-1]) / 100
    return None if value == "" else value


def _small(statement: object) -> object:
    """Keep only a statement's first keys, since each unknown key would be reported separately."""
    return dict(islice(statement.items(), 4)) if isinstance(statement, dict) else statement


class Issue(Loose):
    """One item of a native report's `issues`, which is a finding and not a ticket."""

    message: Message
    path: Location = at("file", "path", default="")
    line_start: Ordinal = at("line_start", "line", "start_line", default=None)
    line_end: Ordinal = at("line_end", "end_line", default=None)
    severity: Name = ""
    annotation_level: Name = ""
    category: Name = ""
    rule: Name = ""
    code: Text = ""
    suggestion: Text = ""
    replacement: Text = ""
    details: Text = ""
    confidence: Annotated[
        Annotated[float, Field(ge=0, le=1)] | None, BeforeValidator(_fraction)
    ] = None
    source: Name = at("source", "reviewer", default="")
    sentry_event_id: Name = at("sentry-event-id", "sentry_event_id", default="")
    reason: Text = ""
    # What our own reports add, so that they read back as the findings that they came from.
    category_stated: Name | None = None
    severity_stated: Name | None = None
    reviewer_kind: ReviewerKind | None = None
    model: Name = ""
    url: Text = ""
    statements: Annotated[tuple[Annotated[Statement, BeforeValidator(_small)], ...], COUNTED] = ()
    agreed_by: Annotated[tuple[Name, ...], COUNTED] = ()
    step: Name = at("trace_step", default="")
    written_path: Any = at("file", "path", default="")

    @model_validator(mode="before")
    @classmethod
    def _split_range(cls, data: Any) -> Any:
        line = data.get("line") if isinstance(data, dict) else None
        if isinstance(line, str) and (found := _LINE_RANGE.fullmatch(line.strip())):
            return {"line_end": found[2], **data, "line": found[1]}
        return data

    def claim(self, reviewer: str = "", event_id: str = "", suppressed: bool = False) -> Claim:
        source = self.source or reviewer
        prefix, _, name = source.partition(":")
        stated = self.category if self.category_stated is None else self.category_stated
        severity = self.severity or annotation_severity(self.annotation_level)
        is_inferred = self.category_stated == "" and not self.rule
        # Our reports list these apart, but they are a person's verdict and not the filter's.
        suppressed = suppressed and not (self.statements and self.reason == DISMISSED)
        is_quoted = isinstance(self.written_path, str) and self.written_path.startswith('"')
        return Claim.of_checked(
            message=self.message,
            reviewer=source,
            reviewer_kind=self.reviewer_kind or _KINDS.get(prefix.lower(), ReviewerKind.AI),
            model=self.model or (name.strip() if prefix == "llm" else ""),
            path=self.path,
            line_start=self.line_start,
            line_end=self.line_end,
            code=self.code,
            rule=self.rule or (name.strip() if prefix == "pattern" else ""),
            category_stated=stated,
            category=None if is_inferred else category_of(self.category),
            severity_stated=severity if self.severity_stated is None else self.severity_stated,
            url=self.url,
            statements=self.statements,
            agreed_by=self.agreed_by,
            step=self.step,
            severity=severity_of(severity),
            confidence=self.confidence,
            suggestion=self.suggestion,
            replacement=self.replacement,
            details=self.details,
            sentry_event_id=self.sentry_event_id or event_id,
            suppressed=suppressed,
            suppressed_reason=self.reason if suppressed else "",
            misread_as=Misreading(path=plain_path(self.written_path)) if is_quoted else None,
        )


class _Report(Loose):
    issues: list[Any] = at(*_LISTS, default=[])
    suppressed: list[Any] = []
    run_id: Name = ""
    status: Name = ""
    summary: Any = ""
    warnings: Many[Text] = []
    reviewer: Name = at("reviewer", "source", default="")
    commit: Sha = ""
    branch: Name = ""
    pull_request: Ordinal = at("pull_request", "pr", default=None)
    created_at: Time | None = None
    mode: Name = ""
    policy_version: Ordinal = None
    changed_lines: Count | None = None
    sentry_event_id: Name = at("sentry-event-id", "sentry_event_id", default="")


def _is_report(data: dict[str, Any]) -> bool:
    if any_has(data.get("issues"), "message") or any_has(data.get("issues"), "file"):
        return True
    return (
        data.get("issues") == []
        or data.get("findings") == []
        or any(_are_findings(data.get(key)) for key in _LISTS)
    )


def _are_findings(items: Any) -> bool:
    return any(any_has(items, "message", key) for key in ("file", "path", "severity"))


def recognises(file: SourceFile) -> bool:
    is_bare = isinstance(file.first, list) or any_has(file.items(), "message", "file")
    return any(map(_is_report, file.objects())) or (is_bare and _are_findings(file.items()))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    documents = list(filter(_is_report, file.objects())) or [{"issues": file.items()}]
    problems.allowance.count(RUNS, len(documents))
    folder = _REVIEWER_FOLDER.search(file.name)
    make = partial(_run, folder=folder[1] if folder else "", problems=problems)
    return [run for document in documents for run in problems.one(_Report, document, "", make)]


def _run(report: _Report, folder: str, problems: Problems) -> RunRecord:
    make = partial(Issue.claim, reviewer=report.reviewer, event_id=report.sentry_event_id)
    claims = [
        *problems.build(Issue, report.issues, "issues", make),
        *problems.build(Issue, report.suppressed, "suppressed", partial(make, suppressed=True)),
    ]
    return RunRecord(
        key=report.run_id,
        tool=TOOL,
        reviewer=folder,
        status=status_of(report.status),
        summary=report.summary if isinstance(report.summary, str) else "",
        warnings=tuple(report.warnings),
        commit=report.commit,
        branch=report.branch,
        pull_request=report.pull_request,
        started_at=report.created_at,
        mode=report.mode,
        policy_version=report.policy_version,
        changed_lines=report.changed_lines,
        claims=tuple(claims),
    )
