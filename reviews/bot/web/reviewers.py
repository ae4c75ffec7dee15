"""List the reviewers in the server's reviewers file, with the result of each one's last call."""

from dataclasses import dataclass, field
from datetime import datetime

from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Reviewer
from reviews.models import Repository
from reviews.reviewing.operator_file import read_setup


@dataclass(frozen=True)
class ListedReviewer:
    """A reviewer as pages show it. Its URL and command are left out, as they may hold secrets."""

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
    """The reviewers that the reviewers file defines, or why the file cannot be read."""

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
    return ListedReviewer(
        name=name,
        kind=kind,
        model=reviewer.model,
        is_enabled=reviewer.enabled,
        refusal=reviewer.refusal,
        asked_at=at,
        error=errors.get(name, ""),
    )
