"""The sentences that open the pages for findings, triage and rates.

Each function takes figures that its page has already loaded, and runs no query.
"""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.outcomes.opinions import is_by_a_model
from reviews.domain.outcomes.rates import DECIDED, Tally
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models import Evidence, Finding
from reviews.pull_requests.wording import verdict_counts
from reviews.scorecard.wording import names
from reviews.web.verdicts.figures import Group


def of_list(verdicts: Mapping[str, int]) -> str:
    """Sum up a list of findings, given how many have each verdict. Empty for an empty list."""
    total = sum(verdicts.values())
    decided: dict[str, int] = {verdict: verdicts.get(verdict, 0) for verdict in DECIDED}
    count = sum(decided.values())
    if not count:
        return _("No finding in this list has a verdict yet.") if total else ""
    said = ngettext(
        "%(count)s of %(total)s in this list has a verdict: %(verdicts)s.",
        "%(count)s of %(total)s in this list have a verdict: %(verdicts)s.",
        count,
    )
    return said % {
        "count": f"{count:,}",
        "total": f"{total:,}",
        "verdicts": verdict_counts(decided),
    }


def of_queue(waiting: int, with_unread_reply: int) -> str:
    """Say how much is left to triage. Empty when nothing is."""
    if not waiting:
        return ""
    said = ngettext(
        "%(n)s finding is waiting for a verdict.",
        "%(n)s findings are waiting for a verdict.",
        waiting,
    ) % {"n": f"{waiting:,}"}
    if not with_unread_reply:
        return said
    first = ngettext(
        "%(n)s has a reply that ocr-web could not interpret, and comes first.",
        "%(n)s have a reply that ocr-web could not interpret, and come first.",
        with_unread_reply,
    ) % {"n": f"{with_unread_reply:,}"}
    return f"{said} {first}"


def of_finding(finding: Finding, deciding: Evidence | None) -> str:
    """Give one finding's verdict, and the kind of evidence that decided it."""
    if finding.unread_reply:
        return _("This finding has no verdict yet, because ocr-web could not interpret the reply.")
    if finding.outcome == Outcome.OPEN:
        return _("This finding has no verdict yet.")
    verdicts: dict[str, str] = {
        Outcome.ACCEPTED: _("This finding was accepted."),
        Outcome.FALSE_POSITIVE: _("This finding was called a false positive."),
        Outcome.WONT_FIX: _("This finding was declined or postponed."),
        Outcome.IGNORED: _("This finding was ignored."),
    }
    sources: dict[str, str] = {
        Basis.MANUAL: _("The verdict was set manually."),
        Basis.STATEMENT: _("The verdict comes from a reply, a reaction or another statement."),
        Basis.REVIEWER_MARK: _(
            "The verdict comes from the bot's own mark or an applied suggestion."
        ),
        Basis.CODE: _("The verdict comes from comparing the reviewed code with the merged code."),
    }
    source = sources.get(finding.basis, "")
    if deciding and is_by_a_model(deciding):
        source = _("The verdict is a language model's opinion.")
    return f"{verdicts[finding.outcome]} {source}".rstrip()


def of_rates(total: Tally, rows: Sequence[Group]) -> str:
    """Give the overall acceptance, and name the rows of this page that are seldom accepted."""
    if not total.findings:
        return ""
    rate = total.acceptance
    if not rate.total:
        return _("None of these findings has a verdict yet, so there is no acceptance rate.")
    said = _(
        "Of the findings that have a verdict, %(share)s were accepted (%(count)s of %(total)s)."
    )
    said %= {"share": f"{rate.value:.0%}", "count": f"{rate.count:,}", "total": f"{rate.total:,}"}
    weak = [row.name for row in rows if row.tally.key and row.tally.is_poorly_accepted]
    if weak:
        said += " " + _("Seldom accepted in the table below: %s.") % names(weak)
    return said
