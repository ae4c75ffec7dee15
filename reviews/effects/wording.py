"""What the figures mean, in the words that the page, the API and the command share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil, floor

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.effects.measuring import Effect, Row, Stage
from reviews.effects.weighing import Change, Result
from reviews.effects.windows import WINDOW
from reviews.scorecard.wording import roughly

WORKED = Result.STOPPED, Result.FEWER
FAILED = Result.NO_CHANGE, Result.MORE, Result.NOT_STOPPED


def word(result: Result) -> str:
    return {
        Result.STOPPED: _("Stopped"),
        Result.FEWER: _("Fewer"),
        Result.NO_CHANGE: _("No change"),
        Result.MORE: _("More than before"),
        Result.TOO_EARLY: _("Too early to tell"),
        Result.QUIETER: _("Fewer of everything"),
        Result.NOT_STOPPED: _("Not stopped"),
        Result.TOO_RARE: _("Too few to tell"),
        Result.NOT_RUNNING: _("No reviews since"),
    }[result]


def reason(row: Row) -> str:
    """Why the row has its result, which is about the comments that people were shown."""
    change, after = row.shown, row.after.at[Stage.SHOWN]
    match change.result:
        case Result.STOPPED | Result.FEWER if not after.comments:
            said = _("None has been shown since. The true fall is at least %(least)s.")
        case Result.STOPPED | Result.FEWER:
            said = _("They fell by %(fall)s (95%% interval: %(least)s to %(most)s).")
        case Result.NO_CHANGE:
            said = _("They still appear, and any fall is at most %(most)s.")
        case Result.MORE:
            said = _("They appear more often than before the rule.")
        case Result.QUIETER:
            said = _("Its other comments fell about as much, so the rule may not be the cause.")
        case Result.NOT_RUNNING:
            said = _(
                "It has reviewed no new request since, as far as is known, so check that it runs."
            )
        case Result.TOO_EARLY:
            more = ngettext(
                "About %s more reviewed request should settle it.",
                "About %s more reviewed requests should settle it.",
                change.more_requests,
            )
            still = _("They have not stopped.") + " " if after.comments else ""
            return still + more % roughly(change.more_requests)
        case Result.NOT_STOPPED:
            said = _("They still appear. Too few came before the rule to tell whether they fell.")
        case Result.TOO_RARE:
            said = _("None has been shown since, but too few came before for that to mean much.")
    return said % _falls(change)


def _falls(change: Change) -> dict[str, str]:
    if not (ratio := change.ratio):
        return {}
    # Rounding outwards keeps "at least" and "at most" true, and a partial fall below 100%.
    fall, least, most = (
        round(100 * max(0, 1 - r), 6) for r in (ratio.value, ratio.high, ratio.low)
    )
    return {"fall": f"{floor(fall)}%", "least": f"{floor(least)}%", "most": f"{ceil(most)}%"}


def notes(row: Row) -> Iterator[str]:
    """What else a reader needs in order to trust the row."""
    raised, posted, shown = (int(row.after.at[stage].comments) for stage in Stage)
    if held := raised - posted:
        yield _("Since then, our bot or the gate has held back %s.") % f"{held:,}"
    if folded := posted - shown:
        yield _("Since then, moderation has folded %s.") % f"{folded:,}"
    if raised != shown:
        yield _("What the reviewer itself raises: %s.") % word(row.raised.result).lower()
    if row.caught_first:
        yield _("Other rules, such as “%(rule)s”, catch %(count)s of these first.") % {
            "count": f"{row.caught_first.total():,}",
            "rule": row.caught_first.most_common(1)[0][0],
        }
    if row.straddling:
        yield (
            ngettext(
                "%s request that spans the date is left out.",
                "%s requests that span the date are left out.",
                row.straddling,
            )
            % f"{row.straddling:,}"
        )
    if not row.before.recorded and not row.after.recorded:
        yield _("Only requests on which it commented are known, which can hide a fall.")


def conclusion(found: Sequence[Effect]) -> str:
    results = Counter(row.shown.result for effect in found for row in effect.rows)
    if not results:
        said = _(
            "No comment that these rules are about was found in the %s days before they went "
            "live, or since."
        )
        return said % WINDOW.days
    worked, failed = (sum(results[one] for one in group) for group in (WORKED, FAILED))
    unknown = results.total() - worked - failed
    parts = (
        (
            worked,
            ngettext(
                "In %s case, such comments stopped or became fewer.",
                "In %s cases, such comments stopped or became fewer.",
                worked,
            ),
        ),
        (
            failed,
            ngettext(
                "In %s case, such comments still appear, with no clear fall.",
                "In %s cases, such comments still appear, with no clear fall.",
                failed,
            ),
        ),
        (
            unknown,
            ngettext(
                "In %s case, it is not known whether the rule worked.",
                "In %s cases, it is not known whether the rule worked.",
                unknown,
            ),
        ),
    )
    counts = (said % f"{count:,}" for count, said in parts if count)
    return " ".join([*counts, _("A case is one rule and one reviewer.")])
