"""The sentences that say how a pull request ended."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from reviews.domain.findings.threads import RequestState
from reviews.domain.outcomes.rates import Tally
from reviews.pull_requests.posts import UNNUMBERED
from reviews.pull_requests.summaries import Summary


def outcome_of(summary: Summary) -> str:
    return f"{state_of(summary)} {findings_of(summary)}"


def state_of(summary: Summary) -> str:
    if summary.number == UNNUMBERED:
        return _("The files that held these posts do not say which pull requests they are on.")
    if summary.state == RequestState.MERGED and (at := summary.request.merged_at):
        return _("This pull request was merged on %s.") % f"{at:%Y-%m-%d}"
    return {
        RequestState.MERGED: _("This pull request was merged."),
        RequestState.CLOSED: _("This pull request was closed without being merged."),
        RequestState.OPEN: _("This pull request was open when it was last read."),
        None: _("It is not known whether this pull request was merged."),
    }[summary.state]


def findings_of(summary: Summary) -> str:
    tally = summary.tally
    if not tally.findings:
        return _("No findings are counted for it.")
    said = ngettext(
        "Reviewers raised %(n)s finding: %(fates)s.",
        "Reviewers raised %(n)s findings: %(fates)s.",
        tally.findings,
    )
    return said % {"n": f"{tally.findings:,}", "fates": verdict_counts(tally.outcomes)}


def findings_on_page(summaries: Iterable[Summary]) -> str:
    """The sentence that opens one page of the list of pull requests."""
    tally = Tally.sum(summary.tally for summary in summaries)
    if not tally.findings:
        return _("No findings are counted for the pull requests on this page.")
    said = ngettext(
        "The pull requests on this page have %(n)s finding: %(fates)s.",
        "The pull requests on this page have %(n)s findings: %(fates)s.",
        tally.findings,
    )
    return said % {"n": f"{tally.findings:,}", "fates": verdict_counts(tally.outcomes)}


def verdict_counts(counts: Mapping[str, int]) -> str:
    """List the counts that are not zero, as in "3 accepted, 1 ignored"."""
    separator = pgettext("between the items of a list", ", ")
    return separator.join(_counted(outcome, n) for outcome, n in counts.items() if n)


def _counted(outcome: str, n: int) -> str:
    phrases = {
        "accepted": _("%s accepted"),
        "false_positive": ngettext("%s false positive", "%s false positives", n),
        "wont_fix": _("%s won't fix"),
        "ignored": _("%s ignored"),
        "open": _("%s with no verdict"),
    }
    return phrases[outcome] % f"{n:,}"
