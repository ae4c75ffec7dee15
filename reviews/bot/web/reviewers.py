"""Which reviewers the operator's file defines, and how each fared when it was last asked."""

from dataclasses import dataclass, field
from datetime import datetime

from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Reviewer
from reviews.models import Repository
from reviews.reviewing.operator_file import read_setup


@dataclass(frozen=True)
class ListedReviewer:
    """It has no address and no command line, because either may hold a secret."""

    name: str
    kind: str
    """`endpoint`, `command` or a preset's name."""
    model: str
    is_enabled: bool
    refusal: str
    asked_at: datetime | None
    error: str

    @property
    def has_answered(self) -> bool | None:
        return not self.error if self.asked_at else None


@dataclass(frozen=True)
class Defined:
    reviewers: list[ListedReviewer] = field(default_factory=list)
    error: str = ""
    """Why the file cannot be read. It may quote the file, so it is for admins."""

    @property
    def has_usable(self) -> bool:
        return any(one.is_enabled and not one.refusal for one in self.reviewers)


def defined_for(repo: Repository) -> Defined:
    try:
        reviewers = read_setup().reviewers
    except UserError as error:
        return Defined(error=str(error))
    return Defined([_listed(repo, name, reviewer) for name, reviewer in reviewers.items()])


def _listed(repo: Repository, name: str, reviewer: Reviewer) -> ListedReviewer:
    asked = repo.bot_runs.filter(reviewers__has_key=name).order_by("-started_at", "-id")
    at, errors = asked.values_list("started_at", "reviewers").first() or (None, {})
    kind = reviewer.preset or ("endpoint" if reviewer.url else "command")
    about = name, kind, reviewer.model, reviewer.enabled, reviewer.refusal
    return ListedReviewer(*about, at, errors.get(name, ""))
