"""`.ocr/policy.yaml`. docs/policy.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reviews.domain.fields import Count, Name, Ordinal, Record
from reviews.domain.findings.taxonomy import Category, Severity
from reviews.domain.findings.titles import MAX_TITLE_CHARS
from reviews.domain.policy.likeness import opening_of
from reviews.domain.policy.values import (
    MANY,
    ONE_OR_MANY,
    Glob,
    Globs,
    Id,
    Level,
    Prose,
    Regex,
    Topic,
    Words,
)

PATH = ".ocr/policy.yaml"
LOOK_FOR = "Look for:"

Data = dict[str, Any]
"""A policy as its YAML gives it, before validation."""


class Part(Record):
    """The base of each section of the policy file. A key with no value counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Mute(Part):
    """Holds back the findings that match all that it names."""

    category: Topic | None = None
    paths: Globs = ()
    reviewer: Name = ""
    rule: Name = ""
    phrase: Words | None = None
    like: Words | None = None
    override_keep: bool = False

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not any((self.category, self.paths, self.reviewer, self.rule, self.phrase, self.like)):
            raise ValueError("name a category, paths, a reviewer, a rule, a phrase or an example")
        return self

    def __str__(self) -> str:
        """The mute's name.

        Counts, moderation and undo identify it by this, so it has every field.
        """
        parts = (
            self.category,
            self.rule,
            self.phrase and f'saying "{self.phrase}"',
            self.like and f'like "{opening_of(self.like)[:MAX_TITLE_CHARS]}"',
            self.reviewer and f"by {self.reviewer}",
            f"in {', '.join(self.paths)}" if self.paths else "",
            "(override_keep)" if self.override_keep else "",
        )
        return " ".join(filter(None, parts))


class AlwaysKeep(Part):
    """The severities and categories that are protected from the noise filter's rules."""

    severity: Annotated[tuple[Level, ...], ONE_OR_MANY] = ()
    category: Annotated[tuple[Topic, ...], ONE_OR_MANY] = ()


class NoiseFilter(Part):
    """The rules that decide which findings are held back."""

    deny_phrases: Annotated[tuple[Words, ...], MANY, ONE_OR_MANY] = ()
    ignore_files: Globs = ()
    ignore_patterns: Annotated[tuple[Regex, ...], MANY, ONE_OR_MANY] = ()
    mute: Annotated[tuple[Mute, ...], MANY, ONE_OR_MANY] = ()
    min_severity: Level | None = None
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    min_line_count: Count | None = None
    max_comment_length: Annotated[Count, Field(ge=1)] | None = None
    require_actionable: bool = False
    allow_praise: bool = True
    max_comments_per_pr: Count | None = None
    max_nits: Count | None = None
    always_keep: AlwaysKeep = AlwaysKeep.model_construct(
        severity=(Severity.CRITICAL,), category=(Category.SECURITY,)
    )


class Mode(Part):
    """A named way to review: when it applies, how deep it goes, and what fails the check."""

    strength: Literal["light", "standard", "deep"] = "standard"
    when: Literal["always", "complex", "never"] | None = None
    min_changed_lines: Count = 200
    paths: Globs = ()
    branches: Annotated[tuple[Words, ...], MANY, ONE_OR_MANY] = ()
    fail_on: Level | None = None
    require_agreement: bool = False
    reviewers: Annotated[tuple[Id, ...], MANY, ONE_OR_MANY] = ()
    prompt: Prose = ""


class PathPrompt(Part):
    """Instructions for the files that match one glob."""

    path: Glob
    prompt: Words


class Prompts(Part):
    """The instructions that are given to AI reviewers."""

    persona: Prose = ""
    instructions: Prose = ""
    categories: dict[Topic, Prose] = {}
    paths: Annotated[tuple[PathPrompt, ...], MANY] = ()


class Pattern(Part):
    """A finding that needs no model."""

    id: Id
    regex: Regex
    paths: Globs = ()
    severity: Level = Severity.MEDIUM
    category: Topic = Category.OTHER
    message: Prose = ""
    fix: Prose = ""
    cwe: Name = ""
    link: Prose = ""


class Settled(Part):
    """A question that a reviewer must not raise again, or, after "Look for:", one to raise."""

    id: Id
    paths: Globs = ()
    text: Annotated[Words, AfterValidator(str.strip)]

    @property
    def is_looked_for(self) -> bool:
        return self.text.lower().startswith(LOOK_FOR.lower())

    @property
    def wording(self) -> str:
        return self.text[len(LOOK_FOR) :].lstrip() if self.is_looked_for else self.text


def decision_text(wording: str, is_looked_for: bool) -> str:
    """Build a decision's text, with its kind as a prefix, since older gates refuse a new key."""
    if is_looked_for:
        return f"{LOOK_FOR} {wording}"
    return f"Settled: {wording}" if wording.lower().startswith(LOOK_FOR.lower()) else wording


class Policy(Part):
    """A review policy: what to hold back, how to review, and what to tell AI reviewers."""

    layout: Annotated[Literal[1], BeforeValidator(lambda n: 1 if n == "1" else n)] = Field(
        alias="schema"
    )
    version: Ordinal = None
    noise_filter: NoiseFilter = NoiseFilter.model_construct()
    default_mode: Id | None = None
    modes: dict[Id, Annotated[Mode, BeforeValidator(lambda mode: mode or {})]] = {}
    prompts: Prompts = Prompts.model_construct()
    patterns: Annotated[tuple[Pattern, ...], MANY] = ()
    decisions: Annotated[tuple[Settled, ...], MANY] = ()


EMPTY = Policy.model_construct(layout=1)
