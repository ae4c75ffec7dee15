"""Read SARIF 2.1. A SARIF 1.0 file is first converted to 2.1."""

import re
from collections.abc import Iterable
from typing import Annotated, Any
from urllib.parse import unquote

from reviews.domain.errors import UnreadableFile
from reviews.domain.fields import (
    Name,
    Ordinal,
    Text,
    Time,
    as_name,
    as_text,
    storable_path,
)
from reviews.domain.findings.completion import unfinished
from reviews.domain.findings.paths import is_absolute
from reviews.domain.findings.records import Claim, Misreading, RunRecord, RunStatus, Statement
from reviews.domain.findings.taxonomy import Category, ReviewerKind, Severity
from reviews.domain.outcomes.verdicts import Outcome
from reviews.formats.intake.allowance import PARSED_BYTES, RUNS
from reviews.formats.parsing import (
    COUNTED,
    Loose,
    Many,
    Problems,
    Sha,
    any_has,
    at,
    clean_path,
    objects_in,
    word_of,
)
from reviews.formats.reports import ocr_report
from reviews.formats.sarif import marks, rules, version1
from reviews.formats.sarif.rules import Component, Message, Reference, Rule, Rules
from reviews.formats.source_file import SourceFile

NAME = "sarif"
HELD_BACK = marks.HELD_BACK
MAX_WARNINGS = 50
# Results share these, so the work for each result is kept small. Tools name a handful of roots.
_MAX_ROOTS = 100
_MAX_URI_CHARS = 4000
_PLACEHOLDER_CHARS = 100
_REMEMBERED = 2000
_Grades = tuple[str, Category | None, Severity]

_AI_TOOLS = re.compile(r"(?i)ocr|coderabbit|copilot|gemini|claude|codex|pr-agent|qodo|\b(ai|llm)\b")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
_REGION = "locations.0.physicalLocation.region"
_RESULT_SIGNS = "locations", "ruleId", "level"
_NO_RUNS = "its `runs` is not a list, so no scan can be read from it"


class _Place(Loose):
    uri: Text = ""
    base: Text = at("uriBaseId", default="")
    index: int = -1


_NOWHERE = _Place.model_construct()


class _Artifact(Loose):
    location: _Place = at("location", default=_NOWHERE)


class _Suppression(Loose):
    status: Name = at("status", "state", default="")
    justification: Text = ""


class _Result(Reference):
    message: Message = at("message", default=Message.model_construct())
    kind: Name = "fail"
    level: Name = ""
    place: _Place = at("locations.0.physicalLocation.artifactLocation", default=_NOWHERE)
    line_start: Ordinal = at(f"{_REGION}.startLine", default=None)
    line_end: Ordinal = at(f"{_REGION}.endLine", default=None)
    code: Text = at(f"{_REGION}.snippet.text", default="")
    column: int | None = at(f"{_REGION}.startColumn", default=None)
    suggestion: Text = at("fixes.0.description.text", default="")
    inserted: Text = at("fixes.0.artifactChanges.0.replacements.0.insertedContent.text", default="")
    suppressions: Many[_Suppression] = at("suppressions", default=[])
    baseline: Name = at("baselineState", default="")
    properties: dict[str, Any] = at("properties", default={})


class _Override(Reference):
    level: Name = at("configuration.level", default="")


class _Notification(Loose):
    level: Name = ""
    text: Text = at("message.text", default="")


class _Invocation(Loose):
    succeeded: bool = at("executionSuccessful", default=True)
    started_at: Time | None = at("startTimeUtc", default=None)
    folder: Text = at("workingDirectory.uri", default="")
    start_failure: Text = at("processStartFailureMessage", default="")
    on_running: Many[_Notification] = at("toolExecutionNotifications", default=[])
    on_settings: Many[_Notification] = at("toolConfigurationNotifications", default=[])
    overrides: Many[_Override] = at("ruleConfigurationOverrides", default=[])

    @property
    def faults(self) -> list[str]:
        """List the invocation's errors. If it failed, list every notification, since any may say
        why.
        """
        notes = *self.on_running, *self.on_settings
        said = [n.text or "an error" for n in notes if n.level == "error" or not self.succeeded]
        return [*filter(None, [self.start_failure]), *said]


class _Run(Loose):
    driver: Component = at("tool.driver", default=Component.model_construct())
    extensions: Many[Component] = at("tool.extensions", default=[])
    results: list[Any] | None = None
    hidden: list[Any] = at(f"properties.{marks.HIDDEN}", default=[])
    artifacts: Many[_Artifact] = []
    bases: Annotated[dict[str, _Place], COUNTED] = at("originalUriBaseIds", default={})
    invocations: Many[_Invocation] = []
    commit: Sha = at("versionControlProvenance.0.revisionId", default="")
    branch: Name = at("versionControlProvenance.0.branch", default="")


def _is_log(data: dict[str, Any]) -> bool:
    if "runs" not in data:
        return "sarif" in word_of(data.get("$schema")) and "version" in data
    if word_of(data.get("version")).startswith("2.1") or "sarif" in word_of(data.get("$schema")):
        return True
    runs = data["runs"] if isinstance(data["runs"], list) else [data["runs"]]
    return any_has(runs, "tool", "results") or any(
        any_has([run.get("tool")], "driver")
        or any(any_has(run.get("results"), "message", key) for key in _RESULT_SIGNS)
        for run in objects_in(runs)
    )


def recognises(file: SourceFile) -> bool:
    return any(map(_is_log, file.objects()))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    logs, runs = list(filter(_is_log, file.objects())), []
    if not any(isinstance(log.get("runs"), list) for log in logs):
        raise UnreadableFile(f"This is SARIF, but {_NO_RUNS}.")
    for log in logs:
        if not isinstance(log.get("runs"), list):
            problems.lose("", _NO_RUNS)
            continue
        is_old = word_of(log.get("version")).startswith("1.")
        problems.allowance.count(RUNS, len(log["runs"]))
        for index, data in enumerate(log["runs"]):
            held = problems.allowance.held
            with problems.guard(place := f"runs[{index}]"):
                is_v1 = is_old and not any_has([_tool_of(data)], "driver")
                if is_v1:
                    problems.allowance.hold(PARSED_BYTES * version1.parts_in(data))
                    data = version1.upgraded(data, with_results=False)
                if run := problems.parse(_Run, data, place, is_held=True):
                    runs.append(_RunReader(run, place, problems, is_v1).read())
                    problems.allowance.keep(runs[-1])
            problems.allowance.held = held
    return runs


def _tool_of(run: Any) -> Any:
    return run.get("tool") if isinstance(run, dict) else None


class _RunReader:
    def __init__(self, run: _Run, place: str, problems: Problems, is_v1: bool) -> None:
        self.run, self.place, self.problems, self.is_v1 = run, place, problems, is_v1
        is_ocr = run.driver.name == "OpenCodeReview"
        self.tool = ocr_report.TOOL if is_ocr else run.driver.name or NAME
        self.kind = ReviewerKind.AI if _AI_TOOLS.search(self.tool) else ReviewerKind.TOOL
        self.rules = Rules(run.driver, run.extensions, f"{place}.tool", problems)
        self.invocation = run.invocations[0] if run.invocations else _Invocation()
        overrides = (one for invocation in run.invocations for one in invocation.overrides)
        self.levels = {self.rules.find(one).id or one.rule_id: one.level for one in overrides}
        outermost = [base.uri for base in run.bases.values() if not base.base][:_MAX_ROOTS]
        roots = (_decoded(uri).rstrip("/") for uri in (*outermost, self.invocation.folder))
        self.roots = [f"{root}/" for root in roots if root]
        self.grades: dict[tuple[int, str, str], _Grades] = {}
        self.paths: dict[tuple[str, str], tuple[str, str]] = {}

    def read(self) -> RunRecord:
        results: Iterable[Any] = self.run.results or []
        if self.is_v1:
            results = map(version1.upgraded_result, results)
        lists = {"results": results, f"properties.{marks.HIDDEN}": self.run.hidden}
        claims = tuple(
            claim
            for name, items in lists.items()
            for claim in self.problems.build(_Result, items, f"{self.place}.{name}", self._claim)
            if claim
        )
        status, warnings = self._ending(bool(claims))
        return RunRecord(
            tool=self.tool,
            status=status,
            warnings=tuple(f"{self.tool}: {text}" for text in warnings[:MAX_WARNINGS]),
            commit=self.run.commit,
            branch=self.run.branch,
            started_at=self.invocation.started_at,
            claims=claims,
        )

    def _ending(self, has_findings: bool) -> tuple[RunStatus, list[str]]:
        """Work out the run's status and warnings.

        In SARIF, an empty list of results means that nothing was found, and no list means a
        failure.
        """
        invocations = self.run.invocations
        faults = list(dict.fromkeys(fault for one in invocations for fault in one.faults))
        if self.run.results is None:
            return RunStatus.FAILED, ["it did not run: the report has no list of results", *faults]
        if not all(one.succeeded for one in invocations):
            return unfinished(has_findings), faults or ["it reports that it failed"]
        return RunStatus.PARTIAL if faults else RunStatus.COMPLETE, faults

    def _message(self, result: _Result, rule: Rule) -> str:
        message, arguments = result.message, result.message.arguments
        if message.text and not arguments:
            return message.text.strip()
        named = rule.strings.get(message.id) or self.run.driver.strings.get(message.id)
        text = message.text or (named.text if named else "") or rule.description
        text = text or result.rule_id or rule.id
        fields = text.count("{") if arguments else 0
        self.problems.allowance.repeat(len(text) + _PLACEHOLDER_CHARS * fields)
        if not arguments:
            return text.strip()
        # Repeating a long argument must not blow a small file up.
        room = 100_000 // max(1, fields)

        def fill(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0][0]
            return arguments[int(found[1])][:room] if int(found[1]) < len(arguments) else found[0]

        return _PLACEHOLDER.sub(fill, text).strip()

    def _path(self, place: _Place) -> tuple[str, str]:
        """The path, and the absolute folder that it starts at where the run names one."""
        if not place.uri and 0 <= place.index < len(self.run.artifacts):
            place = self.run.artifacts[place.index].location
        key = place.uri[:_MAX_URI_CHARS], place.base
        if key not in self.paths:
            if len(self.paths) == _REMEMBERED:
                self.paths.clear()
            self.paths[key] = self._resolved(key[0], self.run.bases.get(place.base))
        return self.paths[key]

    def _resolved(self, uri: str, base: _Place | None) -> tuple[str, str]:
        # The outermost base is usually the checkout; those inside it are its folders.
        for _ in range(10):
            if not base or not base.base:
                break
            uri, base = base.uri[:_MAX_URI_CHARS] + uri, self.run.bases.get(base.base)
        path = _decoded(uri)
        for root in self.roots:
            if path.startswith(root):
                return storable_path(path.removeprefix(root)), storable_path(root)
        outermost = _decoded(base.uri).rstrip("/") if base and not is_absolute(path) else ""
        return storable_path(path), storable_path(f"{outermost}/" if is_absolute(outermost) else "")

    def _claim(self, result: _Result) -> Claim | None:
        if result.kind in ("pass", "notApplicable"):
            return None
        rule, own = self.rules.find(result), result.properties
        if not (message := self._message(result, rule)):
            self.problems.lose(f"{self.place}.results", "a result has no message and no rule")
            return None
        rule_id, level = result.rule_id or rule.id, self._level(result, rule)
        stated, category, severity = self._grades(own, rule, rule_id, level)
        is_held = bool(own.get(HELD_BACK) and result.suppressions)
        path, base = ("", "") if own.get(marks.NO_FILE) else self._path(result.place)
        return Claim.of_checked(
            message=message,
            reviewer=_name(own[marks.REVIEWER]) if marks.REVIEWER in own else "",
            reviewer_kind=self.kind,
            path=path,
            base=base,
            line_start=None if own.get(marks.NO_LINE) else result.line_start,
            line_end=None if own.get(marks.NO_LINE) else result.line_end,
            code=result.code,
            rule=rule_id,
            category_stated=stated,
            category=category,
            severity_stated=level,
            severity=severity,
            suggestion=result.suggestion,
            # With columns, a fix replaces part of a line, which says little by itself.
            replacement="" if result.column else result.inserted,
            url=rule.url,
            suppressed=is_held,
            suppressed_reason=result.suppressions[0].justification if is_held else "",
            absent=result.baseline == "absent",
            statements=() if is_held or not result.suppressions else _statements(result),
            misread_as=self._misreading(result, rule),
        )

    def _grades(self, own: dict[str, Any], rule: Rule, rule_id: str, level: str) -> _Grades:
        """Return a result's category and severity.

        They are cached when only its rule decides them.
        """
        key = id(rule), rule_id, level
        is_shared = own.keys().isdisjoint(rules.GRADING_KEYS)
        if is_shared and key in self.grades:
            return self.grades[key]
        stated, category = rules.category(rule.properties | own, rule_id)
        grades = _name(stated), category, rules.severity(own, rule.properties, level)
        if is_shared and len(self.grades) < _REMEMBERED:
            self.grades[key] = grades
        return grades

    def _level(self, result: _Result, rule: Rule) -> str:
        if result.level or result.kind != "fail":
            return result.level or "none"
        configured = self.levels.get(rule.id or result.rule_id) or rule.level
        return configured or _name(rule.properties.get("problem.severity", "warning"))

    def _misreading(self, result: _Result, rule: Rule) -> Misreading | None:
        if self.is_v1:
            return Misreading(message=result.rule_id, path="", reviewer=NAME)
        taken = self.rules.misread(result)
        if taken is rule or not (taken.id or rule.id):
            return None
        rule_id = result.rule_id or taken.id
        stated, _ = rules.category(taken.properties | result.properties, rule_id)
        message = self._message(result, taken)
        return Misreading(message=message, rule=rule_id, category_stated=stated)


def _statements(result: _Result) -> tuple[Statement, ...]:
    return tuple(
        Statement(outcome=Outcome.WONT_FIX, text=suppression.justification)
        for suppression in result.suppressions
        if suppression.status.lower() in ("", "accepted")
    )


def _name(value: Any) -> str:
    """Convert an unchecked value from a SARIF property bag to a name that can be stored."""
    return as_name(as_text(word_of(value)))


def _decoded(uri: str) -> str:
    uri = uri[:_MAX_URI_CHARS]
    return clean_path(uri if uri.lower().startswith("file:") else unquote(uri))
