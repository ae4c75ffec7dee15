"""Write the sentences that open a scorecard, with the answer first."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.estimates.differences import GAP_WORTH_KNOWING
from reviews.domain.wording import percent
from reviews.scorecard.costs import Cost
from reviews.scorecard.records import Entry, Scorecard
from reviews.scorecard.weighing import Pair, Result, Side
from reviews.scorecard.wording import (
    evidence_mix,
    money,
    names,
    place_of,
    points,
    requests,
    roughly,
)
from reviews.spot_checks.results import Checked

# The conclusions mention at most this many clear gaps, and as many costs. The tables show all.
MOST_TOLD = 4


def conclusions_of(card: Scorecard) -> list[str]:
    if not card.entries:
        return [
            _(
                "No AI reviewer has findings that match these filters, so there is nothing to "
                "compare."
            )
        ]
    compared = {entry.reviewer for entry in card.compared}
    costs = [cost for cost in card.costs if cost.price.reviewer in compared]
    return [
        *(who_is_ahead(card) if card.pairs else _only_one(card)),
        *_cheapest(costs),
        *map(_cost, costs[:MOST_TOLD]),
        *_found_alone(card),
        *_spot_checks(card),
        *_gaps_in_the_data(card),
    ]


def _only_one(card: Scorecard) -> Iterator[str]:
    entry = card.compared[0]
    if len(card.entries) > 1:
        yield _("Only %s is chosen. Choose another reviewer to compare it with.") % entry.reviewer
    else:
        said = _(
            "%s is the only AI reviewer with findings here, so there is no other to compare it "
            "with."
        )
        yield said % entry.reviewer
    rate = entry.own.acceptance.rate
    if interval := rate.clustered_interval:
        yield _(
            "Of its findings that have a verdict, %(rate)s were accepted. Those findings come "
            "from %(requests)s, and the true rate is likely between %(low)s and %(high)s."
        ) % {
            "rate": percent(rate.value),
            "requests": requests(card, len(entry.own.decided.requests)),
            "low": percent(interval[0]),
            "high": percent(interval[1]),
        }
    else:
        yield _(
            "None of its findings has a verdict yet, and its own “addressed” marks do not "
            "count here."
        )


def who_is_ahead(card: Scorecard) -> Iterator[str]:
    shared = [pair for pair in card.pairs if pair.result != Result.NOTHING_SHARED]
    if not shared:
        said = _("%s cannot be compared, because they reviewed none of the same pull requests.")
        yield said % names(entry.reviewer for entry in card.compared)
        return
    if card.better and len(card.pairs) > 1:
        said = _("%(name)s is accepted clearly more often than each of %(others)s.")
        others = (entry.reviewer for entry in card.compared if entry.reviewer != card.better)
        yield said % {"name": card.better, "others": names(others)}
    elif len(card.pairs) > 1:
        if any(pair.result in {Result.AHEAD, Result.LEVEL} for pair in shared):
            said = _("None of these %d reviewers is clearly ahead of all the others.")
        else:
            said = _("There is not enough comparable data to rank these %d reviewers.")
        yield said % len(card.compared)
    clear = [pair for pair in shared if pair.result == Result.AHEAD]
    clear.sort(key=lambda pair: pair.first.reviewer != card.better)
    unclear = [] if card.better else [pair for pair in shared if pair.result != Result.AHEAD]
    for pair in [*clear[:MOST_TOLD], *unclear[:1]]:
        yield from _pair(card, pair)
    if apart := [entry.reviewer for entry in card.compared if not entry.shared_requests]:
        yield ngettext(
            "%s cannot be compared, because it shares no pull request with the others.",
            "%s cannot be compared, because they share no pull request with any other.",
            len(apart),
        ) % names(apart)


def _pair(card: Scorecard, pair: Pair) -> Iterator[str]:
    facts = {
        "first": pair.first.reviewer,
        "second": pair.second.reviewer,
        "first_rate": percent(pair.first.findings.acceptance.rate.value),
        "second_rate": percent(pair.second.findings.acceptance.rate.value),
        "requests": requests(card, pair.requests),
    }
    if pair.gap is None:
        if pair.first.findings.decided:
            said = _(
                "Too little data: on the %(requests)s that %(first)s and %(second)s both "
                "reviewed, %(second)s has no finding with a verdict. A bot's own “addressed” "
                "marks do not count here."
            )
        else:
            said = _(
                "Too little data: on the %(requests)s that %(first)s and %(second)s both "
                "reviewed, neither has a finding with a verdict. A bot's own “addressed” marks "
                "do not count here."
            )
        yield said % facts
        return
    facts["gap"] = points(pair.gap)
    if pair.result == Result.AHEAD:
        yield (
            _(
                "%(first)s is accepted more often than %(second)s: %(first_rate)s against "
                "%(second_rate)s on the %(requests)s that both reviewed. The true gap is likely "
                "%(gap)s."
            )
            % facts
        )
    elif pair.result == Result.LEVEL:
        yield (
            _(
                "%(first)s and %(second)s are accepted about equally often: %(first_rate)s against "
                "%(second_rate)s on the %(requests)s that both reviewed. The true gap is likely "
                "%(gap)s."
            )
            % facts
        )
    elif more := pair.gap.more_requests:
        said = ngettext(
            "Too little data: about %(more)s more pull request is needed to tell %(first)s "
            "from %(second)s. So far their acceptance is %(first_rate)s and %(second_rate)s, "
            "on the %(requests)s that both reviewed.",
            "Too little data: about %(more)s more pull requests are needed to tell %(first)s "
            "from %(second)s. So far their acceptance is %(first_rate)s and %(second_rate)s, "
            "on the %(requests)s that both reviewed.",
            more,
        ) % (facts | {"more": roughly(more)})
        if abs(pair.gap.value) < GAP_WORTH_KNOWING:
            aim = _("That would be enough to show a gap of %d percentage points, if there is one.")
            said += " " + aim % round(100 * GAP_WORTH_KNOWING)
        yield said
    yield from _obstacle(pair, facts)


def _obstacle(pair: Pair, facts: dict[str, str]) -> Iterator[str]:
    if pair.result == Result.UNEQUAL_COVERAGE:
        one, other = (percent(side.findings.coverage.rate.value) for side in pair.sides)
        yield _(
            "%(first)s and %(second)s cannot be compared fairly yet, because one has verdicts "
            "on far more of its findings. The share with a verdict is %(one)s for the first, "
            "and %(other)s for the second."
        ) % (facts | {"one": one, "other": other})
    elif pair.result == Result.UNEQUAL_EVIDENCE:
        one, other = map(_mix, pair.sides)
        yield _(
            "%(first)s and %(second)s cannot be compared fairly yet, because their verdicts "
            "come from different kinds of evidence, which could explain any gap. The evidence "
            "is %(one)s for the first, and %(other)s for the second."
        ) % (facts | {"one": one, "other": other})


def _mix(side: Side) -> str:
    return names(said for said, _some in evidence_mix(side.findings))


def _cheapest(costs: list[Cost]) -> Iterator[str]:
    """Name the cheapest reviewer, if prices are comparable and open findings cannot change it."""
    terms = {(cost.price.currency, cost.price.repo) for cost in costs}
    priced = [cost for cost in costs if cost.accepted]
    if len(terms) > 1 or len(priced) < 2:
        return
    least, *others = sorted(priced, key=lambda cost: cost.spent / cost.accepted)
    if all(least.spent / least.accepted < o.spent / (o.accepted + o.undecided) for o in others):
        yield _(
            "So far, %(name)s has cost less for each accepted finding than %(others)s. That leaves "
            "out the time that people spend reading findings."
        ) % {"name": least.price.reviewer, "others": names(o.price.reviewer for o in others)}


def _cost(cost: Cost) -> str:
    price = cost.price
    facts = {
        "name": price.reviewer,
        "place": place_of(price),
        "accepted": f"{cost.accepted:,}",
        "spent": money(cost.spent, price.currency),
        "each": money(cost.per_accepted or 0, price.currency),
        "projected": money(cost.per_accepted_projected or 0, price.currency),
    }
    if not cost.findings:
        said = _(
            "%(name)s has no dated findings in %(place)s, so its cost for each accepted "
            "finding is unknown."
        )
    elif not cost.accepted:
        said = _("%(name)s cost %(spent)s in %(place)s, and has no accepted finding yet.")
    elif cost.undecided:
        said = _(
            "%(name)s cost %(each)s for each accepted finding, with %(accepted)s accepted in "
            "%(place)s. That falls to %(projected)s if its open findings are accepted at the "
            "same rate."
        )
    else:
        said = _(
            "%(name)s cost %(each)s for each accepted finding, with %(accepted)s accepted in "
            "%(place)s."
        )
    return said % facts


def _found_alone(card: Scorecard) -> Iterator[str]:
    counts = [
        _("%(count)s by %(name)s") % {"count": f"{len(alone.accepted):,}", "name": entry.reviewer}
        for entry in card.compared
        if (alone := entry.alone) and alone.accepted
    ]
    if counts:
        yield _("Some accepted findings were raised by only one reviewer: %s.") % names(counts)


def _spot_checks(card: Scorecard) -> Iterator[str]:
    for entry in card.compared:
        if check := card.checked.get(entry.reviewer):
            wrong = check.false_positives
            said = _(
                "A spot check of %(count)d random findings of %(name)s found %(rate)s to be false "
                "positives. The true rate is likely between %(low)s and %(high)s."
            ) % {
                "count": check.answered,
                "name": entry.reviewer,
                "rate": percent(wrong.value),
                "low": percent(wrong.low),
                "high": percent(wrong.high),
            }
            yield " ".join([said, *_checked_acceptance(entry, check)])


def _checked_acceptance(entry: Entry, check: Checked) -> Iterator[str]:
    if not (found := check.acceptance):
        return
    said = _("That check puts its acceptance at %(rate)s, likely between %(low)s and %(high)s.")
    yield said % {
        "rate": percent(found.value),
        "low": percent(found.low),
        "high": percent(found.high),
    }
    inferred = entry.own.acceptance.rate.value
    low, high = round(found.low, 2), round(found.high, 2)
    if inferred is not None and not low <= round(inferred, 2) <= high:
        yield _(
            "This scorecard gives %s for all its findings, so some of its automatic verdicts "
            "may be wrong. Treat its figures here with care."
        ) % percent(inferred)


def _gaps_in_the_data(card: Scorecard) -> Iterator[str]:
    unchecked = (entry for entry in card.compared if entry.reviewer not in card.checked)
    if unjudged := [e.reviewer for e in unchecked if not e.findings.false_positives.whole]:
        yield _(
            "False positives are unknown for %s, because nobody has judged any of the findings "
            "here. A spot check would measure them."
        ) % names(unjudged)
    if card.pairs and (left_out := card.entries[len(card.compared) :]):
        yield ngettext(
            "%s is not in this comparison, and is listed with its own figures.",
            "%s are not in this comparison, and are listed with their own figures.",
            len(left_out),
        ) % names(entry.reviewer for entry in left_out)
    if card.absent:
        yield _("No findings of %s match these filters.") % names(card.absent)
    if card.window.cut_at:
        said = _(
            "This covers only the newest %s findings that match the filters. Choose a "
            "repository to include older ones."
        )
        yield said % f"{len(card.findings):,}"
