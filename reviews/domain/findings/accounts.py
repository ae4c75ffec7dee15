"""Apply maintainers' corrections to the kind and name of a reviewer.

An account identifies who wrote a comment or a claim. It is a login, the reviewer that a report
names, or `LOGIN/MARKER` for one of several reviewers that post under one login.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.limits import MAX_NAME_CHARS


def account_key(account: str) -> str:
    """The form in which accounts are compared. Forges ignore the case of a login."""
    return account.strip().casefold()[:MAX_NAME_CHARS]


class Named(NamedTuple):
    """A reviewer's display name and kind."""

    name: str
    kind: ReviewerKind


@dataclass(frozen=True)
class Roster:
    """The kinds and names that maintainers have set for accounts. They override any guess."""

    stated: Mapping[str, Named] = field(default_factory=dict)
    """The corrections, by `account_key`. An empty name keeps the name that the source gave."""

    def named(self, account: str, guess: Named) -> Named:
        stated = self.stated.get(account_key(account)) if self.stated else None
        return Named(stated.name or guess.name, stated.kind) if stated else guess

    def kind_of(self, account: str) -> ReviewerKind | None:
        stated = self.stated.get(account_key(account)) if self.stated else None
        return stated.kind if stated else None

    def is_bot(self, account: str, guess: bool) -> bool:
        return kind != ReviewerKind.HUMAN if (kind := self.kind_of(account)) else guess
