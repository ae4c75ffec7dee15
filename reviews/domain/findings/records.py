"""The records that every report and trace format is parsed into. Start with `RunRecord`."""

from enum import StrEnum
from typing import Annotated, Protocol

from pydantic import Field

from reviews.domain.fields import Count, FilePath, Name, Numerous, Ordinal, Record, Text, Time
from reviews.domain.findings.taxonomy import Category, ReviewerKind, Severity
from reviews.domain.findings.threads import Discussion
from reviews.domain.limits import MAX_CODE_CHARS, MAX_CODE_LINES
from reviews.domain.outcomes.verdicts import Outcome

DISMISSED = "dismissed in the source"


class Problem(Record):
    """A fault in part of a file. `place` reads like `issues[2].line_start` or `line 7`."""

    place: Text = ""
    cause: Text

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class Statement(Numerous):
    """A person's answer that a report itself carries: a dispute, or a suppression."""

    outcome: Outcome
    text: Text = ""
    author: Name = ""


class Misreading(Numerous):
    """How release 0.1.0 parsed a claim that it got wrong. A field that was right is None.

    This is used to recognise a finding which that release stored, so it keeps its ID and verdict.
    """

    message: str | None = None
    path: str | None = None
    rule: str | None = None
    category_stated: str | None = None
    reviewer: str | None = None


class Claim(Numerous):
    """One finding as one run reported it. The claims of several runs can be one finding."""

    message: Annotated[Text, Field(pattern=r"\S")]
    reviewer: Name = ""
    """Empty when the file names nobody: the upload's or the run's reviewer then applies."""
    reviewer_kind: ReviewerKind = ReviewerKind.AI
    model: Name = ""

    path: FilePath = ""
    """With forward slashes. It may be absolute when the file does not say where its root is."""
    line_start: Ordinal = None
    line_end: Ordinal = None
    code: Text = ""
    """The flagged lines, when the file quotes them."""

    rule: Name = ""
    category_stated: Name = ""
    category: Category | None = None
    """None when the source names no category that the taxonomy knows."""
    severity_stated: Name = ""
    severity: Severity = Severity.UNKNOWN
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None

    suggestion: Text = ""
    """Advice in prose."""
    replacement: Text = ""
    """Code proposed in place of the flagged lines."""
    details: Text = ""
    """Reasoning and boilerplate: shown on request, never searched or filtered."""
    url: Text = ""
    sentry_event_id: Name = ""

    suppressed: bool = False
    """Our own noise filter held it back."""
    suppressed_reason: Text = ""
    absent: bool = False
    """The report lists it only to say that it is gone."""
    statements: tuple[Statement, ...] = ()
    agreed_by: tuple[Name, ...] = ()
    """All the reviewers that reported it, when several did."""
    step: Name = ""
    """The key of the event in its run's trace that made it."""
    misread_as: Annotated[Misreading | None, Field(exclude=True)] = None
    base: FilePath = ""
    """The absolute folder that `path` starts at, with its last slash, when the file names one."""

    @property
    def is_confirmed(self) -> bool:
        return self.severity == Severity.CRITICAL and len(self.agreed_by) > 1

    @property
    def is_dismissed(self) -> bool:
        """A person has suppressed or disputed it in the source."""
        return any(s.outcome in (Outcome.WONT_FIX, Outcome.FALSE_POSITIVE) for s in self.statements)

    @property
    def hidden_because(self) -> str:
        """Why the claim is not shown and cannot fail the gate. Empty if it is shown."""
        if self.suppressed:
            return self.suppressed_reason or "held back"
        return DISMISSED if self.is_dismissed else ""

    def flagged_in(self, lines: list[str]) -> str:
        first = self.line_start or 1
        last = min(max(self.line_end or first, first), first + MAX_CODE_LINES - 1)
        return "\n".join(line[:MAX_CODE_CHARS] for line in lines[first - 1 : last])[:MAX_CODE_CHARS]


class EventKind(StrEnum):
    """The kinds of step in a trace."""

    START = "start"
    PROMPT = "prompt"
    ANSWER = "answer"
    TOOL_CALL = "tool_call"
    ERROR = "error"
    CONSENSUS = "consensus"
    DROPPED = "dropped"
    RESULT = "result"
    TEXT = "text"
    END = "end"


class Event(Numerous):
    """One step of a run's timeline."""

    key: Name
    """Unique in its run, and the same each time that the step is read."""
    kind: EventKind
    at: Time | None = None
    title: Text = ""
    subject: Text = ""
    """The file or files that the step is about."""
    model: Name = ""
    body: Text = ""
    """The prompt, answer, tool arguments, error or dropped finding."""
    result: Text = ""
    """What a tool returned, or why a finding was dropped."""
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    duration_ms: Count | None = None


class RunStatus(StrEnum):
    """How a run ended. When two files describe one run, the status listed later here wins."""

    INCOMPLETE = "incomplete"
    COMPLETE = "complete"
    SKIPPED = "skipped"
    PARTIAL = "partial"
    FAILED = "failed"


class RunRecord(Numerous):
    """One execution of a reviewer, as one file describes it."""

    key: Name = ""
    """The tool's own id for the run, if it has one."""
    parent_key: Name = ""
    tool: Name
    """What ran, such as `ocr` or `ruff`. It is the reviewer of claims that name none."""
    reviewer: Name = ""
    """If the file's folder names a reviewer, that name is used instead of `tool`."""
    model: Name = ""
    status: RunStatus = RunStatus.COMPLETE
    summary: Text = ""
    warnings: tuple[Text, ...] = ()

    commit: Name = ""
    """A full or abbreviated SHA, never a ref name."""
    branch: Name = ""
    pull_request: Ordinal = None
    started_at: Time | None = None
    duration_ms: Count | None = None
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    mode: Name = ""
    policy_version: Ordinal = None
    changed_lines: Count | None = None
    """The size of the change that was reviewed."""

    claims: tuple[Claim, ...] = ()
    events: tuple[Event, ...] = ()


class Reviewed(Protocol):
    """A run, stored or not, as far as `reviewer_of` needs it."""

    @property
    def tool(self) -> str: ...
    @property
    def reviewer(self) -> str: ...


def reviewer_of(claim: Claim, run: Reviewed) -> str:
    named = "" if claim.reviewer == run.tool else claim.reviewer
    return named or run.reviewer or run.tool


class Reading(Record):
    """The result of parsing one file: its runs, its pull request comments, and any problems."""

    format: str
    runs: tuple[RunRecord, ...] = ()
    discussion: Discussion = Discussion.model_construct()
    problems: tuple[Problem, ...] = ()
