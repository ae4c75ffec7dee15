"""The queries behind moderation's pages and API."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import django_filters as filters
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Job, Repository
from reviews.models.columns import choices
from reviews.moderation.costs import RuleCost, costs
from reviews.moderation.models import UNDOABLE, Act, Mode, ModeratedReviewer, Moderation
from reviews.moderation.reach import obstacles
from reviews.moderation.switching import ReviewerRow, moderation_of, reviewers_of


class ActFilter(filters.FilterSet):
    rule = filters.CharFilter("rule_id", label="A rule's id.")
    reviewer = filters.CharFilter()
    state = filters.ChoiceFilter(choices=Act.State.choices)
    outcome = filters.ChoiceFilter("finding__outcome", choices=choices(Outcome))


def acts_of(repo: Repository) -> QuerySet[Act]:
    return repo.acts.select_related("finding").order_by("-id")


class ListedRepository(NamedTuple):
    """One row of the page on which a repository is chosen."""

    name: str
    mode: Mode
    """On if any of its reviewers is on, otherwise a dry run if any is in one."""
    folded: int


def repositories_named(names: list[str]) -> list[ListedRepository]:
    """These repositories with the state of their moderation. Those where it is off come last."""
    # `on` sorts after `dry_run`, so it is the one that the dictionary keeps.
    modes = dict(ModeratedReviewer.objects.order_by("mode").values_list("repo__name", "mode"))
    folded = Act.objects.filter(state=Act.State.FOLDED).order_by().values_list("repo__name")
    counts = dict(folded.annotate(Count("id")))
    rows = [
        ListedRepository(name, Mode(modes.get(name, Mode.OFF)), counts.get(name, 0))
        for name in names
    ]
    return sorted(rows, key=lambda row: row.mode == Mode.OFF)


@dataclass(frozen=True)
class Standing:
    """The status of one repository's moderation, for its page and the API."""

    repo: Repository
    settings: Moderation
    obstacles: list[str]
    reviewers: list[ReviewerRow]
    rules: list[RuleCost]
    is_working: bool
    """A pass is queued or running."""

    @classmethod
    def of(cls, repo: Repository) -> "Standing":
        # Read this first. Otherwise a pass that ends now could show as finished with old counts.
        is_working = repo.jobs.filter(kind=Job.Kind.MODERATE, finished_at=None).exists()
        return cls(
            repo, moderation_of(repo), obstacles(repo), reviewers_of(repo), costs(repo), is_working
        )

    @property
    def comments(self) -> dict[str, int]:
        """The number of comments in each `Act.State`."""
        return {state: sum(r.comments[state] for r in self.rules) for state in Act.State.values}

    @property
    def conclusion(self) -> str:
        modes, comments = Counter[Any](row.mode for row in self.reviewers), self.comments
        if on := modes[Mode.ON]:
            said = ngettext(
                "Moderation is on for %s reviewer.", "Moderation is on for %s reviewers.", on
            )
            sentences = [said % on]
            if self.obstacles:
                sentences.append(_("It cannot fold anything now."))
        elif modes[Mode.DRY_RUN]:
            sentences = [_("Moderation is in a dry run, so it only lists what it would fold.")]
        else:
            sentences = [_("Moderation is off, so it folds no new comment.")]
        if (count := comments[Act.State.FOLDED]) or on:
            said = ngettext("%s comment is folded.", "%s comments are folded.", count)
            sentences.append(said % f"{count:,}")
        answered = self.repo.acts.filter(UNDOABLE, state=Act.State.LEFT_ALONE, why=Act.Why.ANSWERED)
        if count := answered.count():
            said = ngettext(
                "%s more was folded and then answered, which does not unfold it.",
                "%s more were folded and then answered, which does not unfold them.",
                count,
            )
            sentences.append(said % f"{count:,}")
        if count := comments[Act.State.WOULD_FOLD]:
            said = ngettext(
                "A dry run has listed %s comment.", "A dry run has listed %s comments.", count
            )
            sentences.append(said % f"{count:,}")
        return " ".join(sentences)
