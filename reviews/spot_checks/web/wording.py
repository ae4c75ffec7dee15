"""The sentences of spot checks."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.estimates.samples import Estimate
from reviews.domain.outcomes.rates import SMALL_SAMPLE
from reviews.spot_checks.models import Answer, SpotCheck
from reviews.spot_checks.results import Report
from reviews.web.labels import label_of


def subject(check: SpotCheck) -> str:
    if check.reviewer:
        return check.reviewer
    names = {"category": label_of(check.category), "kind": label_of(check.kind)}
    if check.kind == "all":
        return _("%(category)s findings") % names
    return _("%(category)s findings (%(kind)s)") % names


def conclusion(report: Report) -> str:
    wrong, accepted = report.false_positives, report.acceptance
    if not wrong or wrong.total < min(SMALL_SAMPLE, len(report.picks)):
        if not report.left:
            return _("Too few of the findings got a definite answer to conclude anything.")
        said = _("Too few answers to conclude anything yet: %(answered)d of %(size)d.")
        return said % {"answered": len(report.answered), "size": len(report.picks)}
    if not accepted:
        return _("About %(wrong)s of such findings are wrong.") % {"wrong": _range(wrong)}
    said = _("About %(wrong)s of such findings are wrong, and about %(accepted)s are accepted.")
    return said % {"wrong": _range(wrong), "accepted": _range(accepted)}


def _range(rate: Estimate) -> str:
    shares = {name: f"{getattr(rate, name):.0%}" for name in ("value", "low", "high")}
    return _("%(value)s (%(low)s to %(high)s)") % shares


def gain(report: Report, rate: Estimate) -> str:
    if rate.margin_with_more is None:
        return ""
    now, later = round(100 * rate.margin), round(100 * rate.margin_with_more)
    numbers = {"n": report.left or report.next_round, "now": now, "later": later}
    if later >= now:
        return (
            _("%(n)d more answers would leave the interval at about ±%(now)d percentage points.")
            % numbers
        )
    return (
        _(
            "%(n)d more answers would narrow the interval from ±%(now)d to about ±%(later)d "
            "percentage points."
        )
        % numbers
    )


def skipped(rate: Estimate) -> str:
    said = ngettext(
        "The interval is wider because %d finding could have gone either way.",
        "The interval is wider because %d findings could have gone either way.",
        rate.unknown,
    )
    return said % rate.unknown if rate.unknown else ""


def answered(number: int, answer: Answer) -> str:
    said = _("You answered finding %(number)d: %(answer)s.")
    return said % {"number": number, "answer": label_of(answer)}
