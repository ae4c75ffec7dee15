"""GitLab Code Quality, a subset of the Code Climate format."""

from reviews.domain.fields import Name, Ordinal, Text
from reviews.domain.findings.records import Claim, RunRecord
from reviews.domain.findings.taxonomy import ReviewerKind, category_of, severity_of
from reviews.formats.parsing import Location, Loose, Message, Problems, any_has, at
from reviews.formats.source_file import SourceFile

NAME = "code-quality"


class _Issue(Loose):
    description: Message
    check_name: Name = ""
    engine_name: Name = ""
    severity: Name = ""
    category: Name = at("categories.0", default="")
    body: Text = at("content.body", default="")
    path: Location = at("location.path", default="")
    line_start: Ordinal = at("location.lines.begin", "location.positions.begin.line", default=None)
    line_end: Ordinal = at("location.lines.end", "location.positions.end.line", default=None)


def recognises(file: SourceFile) -> bool:
    items = file.items()
    is_clean = file.first == [] and not items
    return is_clean or any(
        isinstance(item["location"], dict) and "path" in item["location"]
        for item in items
        if any_has([item], "description", "location")
    )


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    return [RunRecord(tool=NAME, claims=tuple(problems.build(_Issue, file.items(), "", _claim)))]


def _claim(issue: _Issue) -> Claim:
    return Claim.of_checked(
        message=issue.description,
        reviewer=issue.engine_name,
        reviewer_kind=ReviewerKind.TOOL,
        path=issue.path,
        line_start=issue.line_start,
        line_end=issue.line_end,
        rule=issue.check_name,
        category_stated=issue.category,
        category=category_of(issue.category),
        severity_stated=issue.severity,
        severity=severity_of(issue.severity),
        details=issue.body,
    )
