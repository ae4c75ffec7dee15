"""The categories in which the team accepts clearly too little of what AI reviewers raise."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from reviews.domain.outcomes.rates import Rate, Tally
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.queries.metrics import Selection

HALF = 0.5


class Standing(NamedTuple):
    """One category's acceptance, compared with that of all the other categories."""

    tally: Tally
    others: Rate
    """The acceptance in all the other categories."""

    @property
    def category(self) -> str:
        return str(self.tally.key)

    @property
    def refused(self) -> int:
        return refusals_in(self.tally)

    @property
    def is_under_half(self) -> bool:
        rate = self.tally.acceptance
        return not rate.is_small and (rate.clustered_interval or (0, 1))[1] < HALF

    @property
    def is_weak(self) -> bool:
        return self.is_under_half or self.others.is_clearly_above(self.tally.acceptance)


def refusals_in(tally: Tally) -> int:
    return sum(tally.outcomes[outcome] for outcome in REJECTED)


def standings(selection: Selection) -> list[Standing]:
    """The categories that have verdicts: weak ones first, then those with the most refusals."""
    tallies = [tally for tally in selection.tallies("category") if tally.decided]
    selection.clustered(tallies, "category")
    found = [Standing(one, _pooled([t for t in tallies if t is not one])) for one in tallies]
    return sorted(found, key=lambda standing: (not standing.is_weak, -standing.refused))


def _pooled(tallies: list[Tally]) -> Rate:
    """The acceptance of these categories together.

    Categories share pull requests, so the interval uses the clusters of the largest category.
    """
    total = Tally.sum(tallies).acceptance
    largest = max(tallies, key=lambda tally: tally.decided, default=Tally())
    return Rate(total.count, total.total, largest.acceptance.clusters)


def conclusion(found: Sequence[Standing], name_of: Callable[[str], str] = str) -> str:
    if weak := [standing.category for standing in found if standing.is_weak]:
        said = _(
            "The team clearly accepts too few of the AI reviewers' findings in these categories: "
            "%(categories)s."
        )
        return said % {"categories": ", ".join(map(name_of, weak))}
    if not found:
        return _("No category can be called weak, because no AI reviewer's finding has a verdict.")
    if all(standing.tally.acceptance.is_small for standing in found):
        return _(
            "No category can be called weak yet. That takes verdicts on about 10 of its findings, "
            "from different pull requests."
        )
    return _(
        "No category is weak: none is clearly accepted less than half the time, or less often "
        "than the others."
    )


def as_json(found: Sequence[Standing]) -> dict[str, Any]:
    rows = [
        {
            "category": standing.category,
            "weak": standing.is_weak,
            "decided": standing.tally.decided,
            "accepted": standing.tally.acceptance.count,
            "refused": standing.refused,
            "acceptance_rate": standing.tally.acceptance.value,
            "acceptance_rate_clustered_interval": standing.tally.acceptance.clustered_interval,
            "others_acceptance_rate": standing.others.value,
        }
        for standing in found
    ]
    return {"conclusion": conclusion(found), "categories": rows}
