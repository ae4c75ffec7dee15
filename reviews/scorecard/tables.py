"""The tables that back a scorecard's conclusions."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from reviews.domain.dates import UNDATED
from reviews.domain.estimates.samples import Estimate
from reviews.domain.outcomes.periods import readable_periods
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.wording import percent
from reviews.queries.filters import horizon
from reviews.scorecard.cells import Cell, Link, Table, count_of, likely, line_of, rate_of, words
from reviews.scorecard.costs import Cost
from reviews.scorecard.records import Entry, Scorecard
from reviews.scorecard.slices import Slice
from reviews.scorecard.weighing import Pair, Result
from reviews.scorecard.wording import evidence_mix, money, place_of, points, requests, roughly, term

MOST_LISTED = 30
TREND_WEEKS = 52


def tables_of(card: Scorecard) -> list[Table]:
    makers = _side_by_side, _pairs, _costs, _categories, _trend, _everyone
    return [table for make in makers if card.entries and (table := make(card)).rows]


def _head(card: Scorecard, corner: str) -> list[str]:
    return [corner, *(entry.reviewer for entry in card.compared)]


def _side_by_side(card: Scorecard) -> Table:
    def row(label: str, cell: Callable[[Entry], Cell]) -> list[Cell]:
        return [words(label), *map(cell, card.compared)]

    rows = [
        row(_("Based on"), lambda entry: _rests_on(card, entry)),
        row(_("Findings"), lambda entry: _volume(card, entry)),
        row(_("Has a verdict"), lambda entry: _coverage(entry.findings)),
        row(_("Acceptance"), lambda entry: rate_of(entry.findings.acceptance)),
        row(_("Evidence"), lambda entry: _evidence(entry.findings)),
        row(_("False positives"), lambda entry: _best_known_false_positives(card, entry)),
        row(_("Serious findings accepted"), lambda entry: _serious(entry.findings.serious)),
    ]
    if any(entry.shared_requests for entry in card.compared):
        rows.append(row(_("Found only by this reviewer"), _alone))
    about = _(
        "Each reviewer is measured on the pull requests that at least one of the others also "
        "reviewed. Serious means high or critical, as the reviewer itself rated it."
    )
    if len(card.compared) == 1:
        about = _("Serious means high or critical, as the reviewer itself rated it.")
    return Table("sides", _("Side by side"), about, _head(card, ""), rows)


def _rests_on(card: Scorecard, entry: Entry) -> Cell:
    value = Link(requests(card, entry.requests), entry.findings.url)
    if entry.rivals and not entry.shared_requests:
        return Cell(value, [Link(_("none shared with the others, so not comparable"))])
    return Cell(value, [])


def _volume(card: Scorecard, entry: Entry) -> Cell:
    if card.is_of_pull_requests:
        each = _("%s per pull request")
    else:
        each = _("%s per pull request or commit")
    return count_of(entry.findings, Link(each % f"{len(entry.findings) / entry.requests:,.1f}"))


def _coverage(findings: Slice) -> Cell:
    share = [Link(percent(len(findings.decided) / len(findings)))] if findings else []
    return count_of(findings.decided, *share)


def _evidence(findings: Slice) -> Cell:
    first, *rest = [Link(said, some.url) for said, some in evidence_mix(findings)] or [Link("–")]
    return Cell(first, rest)


def _best_known_false_positives(card: Scorecard, entry: Entry) -> Cell:
    """Prefer a spot check's rate to the rate from verdicts.

    All of a check's wrong findings become verdicts, but not all its correct ones, which skews the
    latter.
    """
    if check := card.checked.get(entry.reviewer):
        return _estimated(check.false_positives, check.url, Link(_("by a spot check")))
    return _false_positives(entry, entry.findings)


def _false_positives(entry: Entry, findings: Slice) -> Cell:
    if findings.false_positives.whole:
        return rate_of(findings.false_positives)
    return Cell(Link("–"), [Link(_("nobody has judged any"))], unchecked=entry.reviewer)


def _serious(serious: Slice) -> Cell:
    if not serious:
        return words("–", _("it rated none as serious"))
    return count_of(serious.accepted, Link(_("of %s") % f"{len(serious):,}", serious.url))


def _alone(entry: Entry) -> Cell:
    if (alone := entry.alone) is None:
        return words("–")
    return count_of(alone, Link(_("%s accepted") % f"{len(alone.accepted):,}", alone.accepted.url))


def _pairs(card: Scorecard) -> Table:
    """Compare each pair of reviewers. A single pair gets no row, as the conclusions cover it."""
    head = (
        _("Pair"),
        _("First reviewer's acceptance"),
        _("Second reviewer's acceptance"),
        _("Result"),
    )
    rows = [
        [
            words(" · ".join(s.reviewer for s in pair.sides), requests(card, pair.requests)),
            *(rate_of(side.findings.acceptance) for side in pair.sides),
            _result(pair),
        ]
        for pair in card.pairs
        if len(card.pairs) > 1 and pair.requests
    ]
    about = _(
        "Each pair is measured on the pull requests that both reviewed, and is left out if there "
        "are none. The intervals of the gaps are widened to allow for making several comparisons "
        "at once."
    )
    return Table("pairs", _("Pair by pair"), about, head, rows)


def _result(pair: Pair) -> Cell:
    said = {
        Result.AHEAD: _("The first is ahead"),
        Result.LEVEL: _("About equal"),
        Result.UNEQUAL_COVERAGE: _("One has far fewer verdicts"),
        Result.UNEQUAL_EVIDENCE: _("The evidence differs"),
    }.get(pair.result, _("Too little data"))
    notes = [_("gap likely %s") % points(pair.gap)] if pair.gap else []
    if pair.gap and (more := pair.gap.more_requests):
        notes.append(_("more pull requests needed: about %s") % roughly(more))
    return words(said, *notes)


def _costs(card: Scorecard) -> Table:
    head = _("Reviewer"), _("Cost"), _("Accepted"), _("Cost for each accepted finding")
    about = _(
        "A price pays for everything that a reviewer does, so this table counts all its findings "
        "in the period, in the repositories that the price covers. Other filters do not apply. A "
        "finding with no verdict counts as not accepted."
    )
    return Table("costs", _("Cost"), about, head, [_cost(card, cost) for cost in card.costs])


def _cost(card: Scorecard, cost: Cost) -> list[Cell]:
    price = cost.price
    if price.per == price.Per.MONTH:
        paid_for = _("about %s months") % f"{cost.units:,.1f}"
    else:
        paid_for = requests(card, int(cost.units))
    counts = [Link(_("of %s") % f"{cost.findings:,}", cost.url())]
    each, later = "–", []
    if cost.per_accepted is not None:
        each = money(cost.per_accepted, price.currency)
    if cost.undecided:
        counts.append(Link(_("%s with no verdict") % f"{cost.undecided:,}", cost.url(Outcome.OPEN)))
    if cost.undecided and (projected := cost.per_accepted_projected):
        later = [
            _("%s if open findings are accepted at the same rate")
            % money(projected, price.currency)
        ]
    return [
        words(price.reviewer, place_of(price)),
        words(money(cost.spent, price.currency), str(price), paid_for),
        Cell(Link(f"{cost.accepted:,}", cost.url(Outcome.ACCEPTED)), counts),
        words(each, *later),
    ]


def _categories(card: Scorecard) -> Table:
    sizes = Counter(one.category for entry in card.compared for one in entry.findings.findings)
    rows = [
        [
            words(capfirst(term(name)) or name),
            *(_acceptance(entry.findings.having("category", name)) for entry in card.compared),
        ]
        for name in sorted(sizes, key=lambda name: (-sizes[name], name))
    ]
    about = _("Based on the same findings as the “Side by side” table.")
    return Table("categories", _("Acceptance by category"), about, _head(card, _("Category")), rows)


def _acceptance(findings: Slice) -> Cell:
    if findings and not findings.decided:
        waiting = Link(_("%s with no verdict") % f"{len(findings):,}", findings.url)
        return Cell(Link("–"), [waiting])
    return rate_of(findings.acceptance)


def _trend(card: Scorecard) -> Table:
    end = horizon().date()
    verdicts = [
        Counter(one.week for one in entry.own.decided.findings if UNDATED.date() < one.week < end)
        for entry in card.compared
    ]
    weeks = sum(verdicts, Counter[date]())
    mondays = _mondays(min(weeks), max(weeks)) if weeks else []
    # Each reviewer has points of its own, so a period must hold enough for a usual one.
    spans = readable_periods(mondays, {week: n // len(verdicts) for week, n in weeks.items()})
    periods = [[entry.own.during(span) for span in spans] for entry in card.compared]
    lines = [line_of([some.acceptance.rate for some in own]) for own in periods]
    rows = [
        [words(str(span.start), _("to %s") % (span.end - timedelta(1))), *map(_acceptance, found)]
        for span, *found in zip(spans, *periods, strict=True)
        if any(found)
    ]
    about = _(
        "Shows how each reviewer has changed, using all its dated findings that match the filters."
    )
    charts = [[words(""), *lines]] if any(cell.line for cell in lines) else []
    shown = [*charts, *rows] if len(rows) > 1 else []
    return Table("trend", _("Acceptance over time"), about, _head(card, _("Period")), shown)


def _mondays(first: date, last: date) -> list[date]:
    weeks = min((last - first).days // 7 + 1, TREND_WEEKS)
    return [last - timedelta(weeks=n) for n in reversed(range(weeks))]


def _everyone(card: Scorecard) -> Table:
    """List each reviewer on all its findings. It has no rows if it would repeat "Side by side"."""
    head = [_("Reviewer"), _("Findings"), _("Acceptance"), _("False positives")]
    if card.checked:
        head += [_("Spot check: acceptance"), _("Spot check: false positives")]
    rows = [
        [
            words(entry.reviewer),
            count_of(entry.own, Link(requests(card, len(entry.own.requests)))),
            rate_of(entry.own.acceptance),
            _false_positives(entry, entry.own),
            *(_checked(card, entry) if card.checked else ()),
        ]
        for entry in card.entries[:MOST_LISTED]
        if card.checked or len(card.findings) > sum(len(e.findings) for e in card.compared)
    ]
    about = _(
        "These figures may come from different pull requests, so they do not show which reviewer "
        "is better."
    )
    if len(card.entries) > MOST_LISTED:
        about += " " + _("Only the first %d reviewers are listed.") % MOST_LISTED
    return Table("everyone", _("Each reviewer on all its findings"), about, head, rows)


def _checked(card: Scorecard, entry: Entry) -> list[Cell]:
    if not (check := card.checked.get(entry.reviewer)):
        return [words("–"), words("–")]
    return [_estimated(found, check.url) for found in (check.acceptance, check.false_positives)]


def _estimated(found: Estimate | None, url: str, *notes: Link) -> Cell:
    if not found:
        return words("–")
    return Cell(Link(percent(found.value), url), [Link(likely(found.low, found.high)), *notes])
