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
            said = _(
                "None has been shown since. Allowing for chance, the rate fell by at least "
                "%(least)s."
            )
        case Result.STOPPED | Result.FEWER:
            said = _("They fell by %(fall)s (95%% interval: %(least)s to %(most)s).")
        case Result.NO_CHANGE:
            said = _("They still appear. Allowing for chance, any fall is at most %(most)s.")
        case Result.MORE:
            said = _("They appear more often than before the rule.")
        case Result.QUIETER:
            said = _(
                "The reviewer's other comments fell about as much, so the rule may not be the "
                "cause."
            )
        case Result.NOT_RUNNING:
            said = _(
                "The reviewer has not reviewed a new pull request since, as far as ocr-web knows. "
                "If it should have by now, check that it still runs."
            )
        case Result.TOO_EARLY:
            more = ngettext(
                "About %s more reviewed pull request should settle it.",
                "About %s more reviewed pull requests should settle it.",
                change.more_requests,
            )
            still = _("They have not stopped.") + " " if after.comments else ""
            return still + more % roughly(change.more_requests)
        case Result.NOT_STOPPED:
            said = _("They still appear. Too few came before the rule to tell whether they fell.")
        case Result.TOO_RARE:
            said = _(
                "None has been shown since, but they were too rare before the rule to tell whether "
                "it worked."
            )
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
        yield (
            _("Since then, ocr-web's bot or the gate has held back %s of these comments.")
            % f"{held:,}"
        )
    if folded := posted - shown:
        yield _("Since then, moderation has folded %s of these comments.") % f"{folded:,}"
    if raised != shown:
        yield _hidden_included(row.raised.result)
    if row.caught_first:
        yield _("Other rules, such as “%(rule)s”, catch %(count)s of these first.") % {
            "count": f"{row.caught_first.total():,}",
            "rule": row.caught_first.most_common(1)[0][0],
        }
    if row.straddling:
        yield (
            ngettext(
                "%s pull request that was reviewed both before and after the rule is left out.",
                "%s pull requests that were reviewed both before and after the rule are left out.",
                row.straddling,
            )
            % f"{row.straddling:,}"
        )
    if not row.before.recorded and not row.after.recorded:
        yield _(
            "ocr-web knows only the pull requests on which this reviewer commented, so a fall may "
            "not show."
        )


def _hidden_included(result: Result) -> str:
    """Say what the reviewer itself does, counting the comments that were held back or folded."""
    sentences = {
        Result.STOPPED: _(
            "The reviewer itself has all but stopped making these comments, hidden ones included."
        ),
        Result.FEWER: _("The reviewer itself makes fewer of these comments, hidden ones included."),
        Result.NO_CHANGE: _(
            "The reviewer makes about as many of these comments as before, hidden ones included."
        ),
        Result.MORE: _(
            "The reviewer makes more of these comments than before, hidden ones included."
        ),
        Result.QUIETER: _("The reviewer makes fewer comments of every kind, hidden ones included."),
        Result.NOT_STOPPED: _("The reviewer still makes these comments, hidden ones included."),
    }
    return sentences.get(result) or _(
        "There is too little data to tell whether the reviewer itself makes fewer of these "
        "comments."
    )


def conclusion(found: Sequence[Effect]) -> str:
    results = Counter(row.shown.result for effect in found for row in effect.rows)
    if not results:
        said = _(
            "No comment matched these rules, either in the %s days before they went live or since."
        )
        return said % WINDOW.days
    worked, failed = (sum(results[one] for one in group) for group in (WORKED, FAILED))
    total = results.total()
    unknown = total - worked - failed
    if worked:
        opening = ngettext(
            "The unwanted comments stopped or became fewer in %(worked)s of %(total)s case.",
            "The unwanted comments stopped or became fewer in %(worked)s of %(total)s cases.",
            total,
        ) % {"worked": f"{worked:,}", "total": f"{total:,}"}
    else:
        opening = _("No rule has clearly worked yet.")
    sentences = [opening]
    if failed:
        said = ngettext(
            "In %s case, such comments still appear, with no clear fall.",
            "In %s cases, such comments still appear, with no clear fall.",
            failed,
        )
        sentences.append(said % f"{failed:,}")
    if unknown:
        said = ngettext(
            "In %s case, it is not known whether the rule worked.",
            "In %s cases, it is not known whether the rule worked.",
            unknown,
        )
        sentences.append(said % f"{unknown:,}")
    return " ".join([*sentences, _("Each case is one rule applied to one reviewer.")])
