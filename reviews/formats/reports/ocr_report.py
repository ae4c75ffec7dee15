"""The JSON report of alibaba/open-code-review (`ocr`)."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text
from reviews.domain.findings import completion
from reviews.domain.findings.records import Claim, RunRecord
from reviews.domain.findings.taxonomy import category_of, severity_of
from reviews.domain.limits import MAX_NUMBER
from reviews.formats.intake.allowance import RUNS
from reviews.formats.parsing import (
    Location,
    Loose,
    Many,
    Message,
    Problems,
    Sha,
    any_has,
    at,
    word_of,
)
from reviews.formats.source_file import SourceFile

NAME = "ocr-report"
TOOL = "ocr"

STATUSES = completion.STATUSES
_UNIT_MS = {"h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}


class _Comment(Loose):
    content: Message
    path: Location = ""
    start_line: Ordinal = None
    end_line: Ordinal = None
    existing_code: Text = ""
    suggestion_code: Text = ""
    thinking: Text = ""
    category: Name = ""
    severity: Name = ""


class _Fault(Loose):
    path: Text = at("file", "path", default="")
    cause: Text = at("message", "reason", "classification", default="")

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.path, self.cause]))


class Manifest(Loose):
    """The part of an `ocr` report or session that says what was reviewed and how it ended."""

    parent_run_id: Name = ""
    terminal_state: Name = ""
    elapsed_ms: Count | None = None
    commit: Sha = at("input.resolved_head", default="")
    model: Name = at("execution.model", default="")
    failed: Many[_Fault] | None = at("coverage.failed", default=None)
    failure: Text = at("run_failure.reason", default="")

    @property
    def warnings(self) -> list[str]:
        return [*filter(None, [self.failure]), *map(str, self.failed or [])]


class _Report(Loose):
    status: Name = ""
    message: Text = ""
    project_summary: Text = ""
    comments: list[Any] = []
    warnings: Many[_Fault] = []
    session_id: Name = at("session_id", "manifest.run_id", default="")
    resumed_from: Name = at("resume.resumed_from", default="")
    model: Name = at("llm.model", default="")
    tokens_in: Count | None = at("summary.input_tokens", default=None)
    tokens_out: Count | None = at("summary.output_tokens", default=None)
    elapsed: Name = at("summary.elapsed", default="")
    manifest: Manifest = Manifest.model_construct()


def _is_report(data: dict[str, Any]) -> bool:
    if any_has(data.get("comments"), "path", "content"):
        return True
    # A native report has a status too, and may have a session id.
    if data.get("issues") or data.get("findings"):
        return False
    signs = "comments", "tool_calls", "session_id", "manifest"
    has_signs = any(key in data for key in signs) or data.get("status") == "skipped"
    return word_of(data.get("status")) in STATUSES and has_signs and not data.get("comments")


def recognises(file: SourceFile) -> bool:
    return any(map(_is_report, file.objects())) or any_has(
        file.first, "path", "content", "start_line"
    )


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    documents = list(filter(_is_report, file.objects())) or [{"comments": file.items()}]
    problems.allowance.count(RUNS, len(documents))
    make = partial(_run, problems=problems)
    return [run for document in documents for run in problems.one(_Report, document, "", make)]


def claims(comments: Iterable[Any], place: str, problems: Problems) -> list[Claim]:
    return list(problems.build(_Comment, comments, place, _claim))


def _claim(comment: _Comment) -> Claim:
    return Claim.of_checked(
        message=comment.content,
        path=comment.path,
        line_start=comment.start_line,
        line_end=comment.end_line,
        code=comment.existing_code,
        replacement=comment.suggestion_code,
        details=comment.thinking,
        category_stated=comment.category,
        category=category_of(comment.category),
        severity_stated=comment.severity,
        severity=severity_of(comment.severity),
    )


def _run(report: _Report, problems: Problems) -> RunRecord:
    manifest = report.manifest
    return RunRecord(
        key=report.session_id,
        parent_key=manifest.parent_run_id or report.resumed_from,
        tool=TOOL,
        model=report.model or manifest.model,
        status=completion.status_of(report.status),
        summary="\n\n".join(filter(None, [report.message, report.project_summary])),
        warnings=tuple(manifest.warnings or map(str, report.warnings)),
        commit=manifest.commit,
        duration_ms=manifest.elapsed_ms or _milliseconds(report.elapsed),
        tokens_in=report.tokens_in,
        tokens_out=report.tokens_out,
        claims=tuple(claims(report.comments, "comments", problems)),
    )


def _milliseconds(elapsed: str) -> int | None:
    """Parse a duration as Go writes it, such as `3m21s`."""
    parts = re.findall(r"(\d{1,9}(?:\.\d++)?)(ms|[hms])", elapsed)
    return min(int(sum(float(n) * _UNIT_MS[unit] for n, unit in parts)), MAX_NUMBER) or None
