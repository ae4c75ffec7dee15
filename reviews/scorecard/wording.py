"""Phrases that the conclusions and the tables share."""

from collections.abc import Iterable

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.estimates.differences import Difference
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.verdicts import Basis
from reviews.domain.wording import percent
from reviews.scorecard.models import Price
from reviews.scorecard.records import Scorecard
from reviews.scorecard.slices import Slice

MOST_NAMED = 5


def requests(card: Scorecard, count: int) -> str:
    if card.is_of_pull_requests:
        said = ngettext("%s pull request", "%s pull requests", count)
    else:
        said = ngettext("%s pull request or commit", "%s pull requests or commits", count)
    return said % f"{count:,}"


def term(stored: str) -> str:
    """A category, a severity or a placement, as pages have it."""
    return _("review body") if stored == Placement.BODY else _(stored.replace("-", " "))


def roughly(estimate: int) -> str:
    """Round an estimate to two significant figures."""
    return f"{float(f'{estimate:.2g}'):,.0f}"


def names(reviewers: Iterable[str]) -> str:
    listed = list(reviewers)
    if len(listed) > MOST_NAMED:
        listed[MOST_NAMED - 1 :] = [_("%d others") % (len(listed) - MOST_NAMED + 1)]
    if len(listed) < 2:
        return "".join(listed)
    return _("%(some)s and %(last)s") % {"some": ", ".join(listed[:-1]), "last": listed[-1]}


def points(gap: Difference) -> str:
    low, high = (f"{round(100 * end):d}".replace("-", "−") for end in (gap.low, gap.high))
    return _("%(low)s to %(high)s points") % {"low": low, "high": high}


def evidence_mix(findings: Slice) -> list[tuple[str, Slice]]:
    """Each kind of evidence that decided any of these, with its share of the verdicts."""
    phrases: dict[str, str] = {
        Basis.MANUAL: _("%s manual verdicts"),
        Basis.STATEMENT: _("%s replies"),
        Basis.CODE: _("%s code"),
    }
    return [
        (phrases[basis] % percent(len(some) / len(findings.decided)), some)
        for basis, some in sorted(findings.by_evidence.items(), key=lambda kind: -len(kind[1]))
        if some
    ]


def place_of(price: Price) -> str:
    return price.repo.name if price.repo else _("all repositories")


def money(amount: float, currency: str) -> str:
    return f"{amount:,.{4 if 0 < amount < 0.1 else 2}f} {currency}"
