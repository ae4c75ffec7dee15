"""An experiment's table of measures, and the list that each of its counts opens."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.domain.review.paired import Difference
from reviews.models import Experiment, Novelty
from reviews.queries.policy.experiments import compare, counted_novelties, past_findings
from reviews.web.labels import label_of
from reviews.web.listing import PAGE_SIZE

SIDES = "A", "B"
# Each measure's name, how its difference is written, and what its values are multiplied by.
_MEASURES = {
    "accepted": (_("Accepted findings found again"), "{:+z.0%}", 1),
    "rejected": (_("Refused or ignored findings raised again"), "{:+z.0%}", 1),
    "new": (_("New findings per change"), "{:+z.1f}", 1),
    "tokens": (_("Tokens per change"), "{:+z,.0f}", 1),
    "ms": (_("Seconds per change"), "{:+z.1f}", 0.001),
}


class Cell(NamedTuple):
    """One figure in the table of results, with a link to the list behind it."""

    text: str
    link: str


class Row(NamedTuple):
    """One measure in an experiment's table of results, with a cell for each side."""

    label: str
    cells: list[Cell]
    difference: Sequence[str] = ()
    """Its value and the ends of its interval, as far as they are known."""
    is_unclear: bool = False


def results_of(experiment: Experiment, query: QueryDict) -> dict[str, Any]:
    """Build the context of the results. `show`, `side` and `outcome` choose the list below."""
    result = compare(experiment)
    side = SIDES.index(query["side"]) if query.get("side") in SIDES else None
    outcome, show = outcome_of(query.get("outcome", "")), query.get("show", "")
    listed: Any
    if show in ("accepted", "rejected"):
        listed = [f for f in past_findings(experiment, show) if side is None or f.found_by[side]]
    elif show == "changes":
        listed = experiment.samples.all()
    elif side is None:
        show, listed = "new", Novelty.objects.filter(sample__experiment=experiment)
    else:
        show, listed = "new", counted_novelties(experiment).filter(side=side)
        listed = listed.filter(outcome=outcome) if outcome else listed
    if show == "new":
        listed = listed.select_related("sample")
    measures = (_measured(name, measure) for name, measure in result.measures.items())
    return {
        "result": result,
        "rows": [*measures, *_judged(experiment)],
        "show": show,
        "side": "" if side is None else SIDES[side],
        "outcome": outcome if show == "new" and side is not None else None,
        "page": Paginator(listed, PAGE_SIZE).get_page(query.get("page")),
    }


def _measured(name: str, measure: Difference) -> Row:
    label, style, scale = _MEASURES[name]
    sides = measure.first, measure.second
    if "%" in style:
        values = [_("%(count)s of %(total)s") % {"count": n, "total": measure.total} for n in sides]
    else:
        values = [style.format(scale * n / (measure.total or 1)).lstrip("+") for n in sides]
    numbers = (measure.value, *(measure.interval or ())) if measure.value is not None else ()
    has_list = name not in ("tokens", "ms")
    cells = [
        Cell(value, _link(show=name, side=side) if has_list else "")
        for side, value in zip(SIDES, values, strict=True)
    ]
    return Row(str(label), cells, [style.format(scale * n) for n in numbers], not measure.is_clear)


def _judged(experiment: Experiment) -> list[Row]:
    groups = counted_novelties(experiment).values_list("side", "outcome").order_by()
    counts = {(side, outcome): n for side, outcome, n in groups.annotate(Count("id"))}
    return [
        Row(
            f"{_('New findings')}: {label_of(outcome)}",
            [
                Cell(str(counts.get((number, outcome), 0)), _link(side=side, outcome=outcome))
                for number, side in enumerate(SIDES)
            ],
        )
        for outcome in (Outcome.ACCEPTED, Outcome.FALSE_POSITIVE)
    ]


def _link(**query: str) -> str:
    return f"?{urlencode(query)}#listed"
