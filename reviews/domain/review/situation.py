"""A review's inputs other than the diff and the policy, and its result."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from reviews.domain.findings.records import RunRecord
from reviews.domain.limits import MAX_CODE_LINES


class Source(Protocol):
    """Reads the files at the reviewed commit, with secrets redacted."""

    def read(self, paths: Collection[str]) -> dict[str, str]:
        """The text of each of these files that exists, is text and is not too large."""

    def search(self, text: str, limit: int) -> list[tuple[str, int, str]]:
        """The path, number and text of the first lines that hold this text."""


class Note(NamedTuple):
    """Something that people wrote about the change. A model gets it as data."""

    label: str
    """Our own words for what it is, such as "Description"."""
    text: str
    path: str = ""
    """If given, only the requests that show this file have the note."""


class Standing(NamedTuple):
    """A finding of an earlier review that is still open, at its lines in the reviewed commit."""

    id: str
    path: str
    line_start: int | None
    line_end: int | None
    message: str
    category: str | None = None

    @property
    def lines(self) -> range:
        """Empty for a finding about the whole file."""
        if not self.line_start:
            return range(0)
        last = max(self.line_start, self.line_end or 0)
        return range(self.line_start, min(last + 1, self.line_start + MAX_CODE_LINES))


class Tally(NamedTuple):
    """How many of a reviewer's past findings have a verdict, and how many were accepted."""

    accepted: int
    decided: int


@dataclass(frozen=True, kw_only=True)
class Situation:
    """Optional context for a review.

    The bot uses most of it, and the defaults suit a plain diff.
    """

    source: Source | None = None
    """The reviewed commit's files. Without them, the only context is the diff, and no reviewer gets
    tools."""
    notes: Sequence[Note] = ()
    only: Mapping[str, Collection[int]] | None = None
    """For each file to send, the places of the changes to send, as `ChangedFile.changes` gives
    them. None sends everything. Patterns always run on the whole diff."""
    standing: Sequence[Standing] = ()
    tallies: Mapping[tuple[str, str], Tally] = field(default_factory=dict)
    """The verdicts on past findings, by reviewer and category."""
    language: str = ""
    reviewers: Sequence[str] = ()
    """If given, these reviewers are used instead of the mode's."""
    is_untrusted: bool = False
    """The change comes from a fork, so no command-line agent is run."""
    first: Collection[str] = ()
    """Files that are sent before the riskiest."""


class Risk(NamedTuple):
    """A file that a person should look at, and why."""

    path: str
    reason: str
    """In our own words, such as "it handles logins or permissions"."""


@dataclass(frozen=True)
class Result:
    """A finished review: its run, and the extra facts that the bot needs for its summary."""

    run: RunRecord
    unreviewed: frozenset[str] = frozenset()
    """Files that were to be sent, and that some reviewer did not answer for in full."""
    fixed: frozenset[str] = frozenset()
    """The IDs of the earlier open findings that a reviewer was shown and called fixed."""
    summary: str = ""
    """A model's words for what the change does."""
    concerns: tuple[str, ...] = ()
    """A model's words for what could go wrong."""
    risks: tuple[Risk, ...] = ()
    """The files that a person should look at, riskiest first."""
