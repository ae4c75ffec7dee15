"""reviewdog's rdjson, and rdjsonl, which has one diagnostic to a line."""

from functools import partial
from typing import Any

from reviews.domain.fields import Name, Ordinal, Text
from reviews.domain.findings.records import Claim, RunRecord
from reviews.domain.findings.taxonomy import ReviewerKind, category_of, severity_of
from reviews.formats.intake.allowance import RUNS
from reviews.formats.parsing import Location, Loose, Message, Problems, any_has, at
from reviews.formats.source_file import SourceFile

NAME = "rdjson"

# Protocol buffers may write an enum as its number.
_NUMBERED = {"0": "", "1": "ERROR", "2": "WARNING", "3": "INFO", "UNKNOWN_SEVERITY": ""}


class _Diagnostic(Loose):
    message: Message
    path: Location = at("location.path", default="")
    line_start: Ordinal = at("location.range.start.line", default=None)
    line_end: Ordinal = at("location.range.end.line", default=None)
    severity: Name = ""
    source: Name = at("source.name", default="")
    rule: Name = at("code.value", default="")
    url: Text = at("code.url", default="")
    fix: Text = at("suggestions.0.text", default="")
    fix_column: Ordinal = at("suggestions.0.range.start.column", default=None)


class _Result(Loose):
    diagnostics: list[Any] = []
    source: Name = at("source.name", default="")
    severity: Name = ""


def _is_result(data: dict[str, Any]) -> bool:
    listed = data.get("diagnostics")
    is_clean = data.keys() <= {"source", "severity", "diagnostics", "$schema"} and not listed
    has_source = isinstance(data.get("source"), dict) and "name" in data["source"]
    return any_has(listed, "message") or (is_clean and (has_source or "diagnostics" in data))


def recognises(file: SourceFile) -> bool:
    return any(
        _is_result(data) or ("message" in data and isinstance(data.get("location"), dict))
        for data in file.objects()
    )


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    documents = list(filter(_is_result, file.objects())) or [{"diagnostics": file.items()}]
    problems.allowance.count(RUNS, len(documents))
    make = partial(_run, problems=problems)
    return [run for document in documents for run in problems.one(_Result, document, "", make)]


def _run(result: _Result, problems: Problems) -> RunRecord:
    listed = result.diagnostics
    claims = tuple(problems.build(_Diagnostic, listed, "diagnostics", lambda d: _claim(d, result)))
    sources = {claim.reviewer for claim in claims}
    tool = result.source or (sources.pop() if len(sources) == 1 else "") or NAME
    return RunRecord(tool=tool, claims=claims)


def _claim(diagnostic: _Diagnostic, result: _Result) -> Claim:
    severity = _NUMBERED.get(diagnostic.severity, diagnostic.severity)
    severity = severity or _NUMBERED.get(result.severity, result.severity)
    return Claim.of_checked(
        message=diagnostic.message,
        reviewer=diagnostic.source,
        reviewer_kind=ReviewerKind.TOOL,
        path=diagnostic.path,
        line_start=diagnostic.line_start,
        line_end=diagnostic.line_end,
        rule=diagnostic.rule,
        category=category_of(diagnostic.rule),
        severity_stated=severity,
        severity=severity_of(severity),
        replacement="" if diagnostic.fix_column else diagnostic.fix,
        url=diagnostic.url,
    )
