"""Decide whether a pull request passes."""

from collections.abc import Sequence

from reviews.bot.models import BotFinding, BotRequest, BotRun
from reviews.bot.telling.links import address_of
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.domain.wording import counted
from reviews.forges.posting import Check, CheckState

REVIEWING = Check(CheckState.PENDING, "The review is running.")
STOPPED = Check(CheckState.ERROR, "The bot was switched off during the review.")
_WORST_FIRST = CheckState.FAILED, CheckState.ERROR, CheckState.PENDING, CheckState.PASSED


def result_of(run: BotRun, findings: Sequence[BotFinding], is_current: bool) -> Check:
    """The check for these findings, after the latest review `run`.

    Only a complete review of the newest commit can pass.
    """
    blocking = sum(finding.is_blocking for finding in findings)
    fault = {"failed": "The review failed.", "partial": "The review is not complete."}.get(
        run.state
    )
    if blocking:
        said = f"{counted(blocking, 'blocking finding')} {'is' if blocking == 1 else 'are'} open."
        return Check(CheckState.FAILED, f"{said} {fault or ''}".strip())
    if not is_current:
        return Check(CheckState.PENDING, "The newest commit has not been reviewed.")
    return (
        Check(CheckState.ERROR, fault) if fault else Check(CheckState.PASSED, "No finding blocks.")
    )


def check_of(request: BotRequest, run: BotRun) -> Check:
    is_current = run.commit == request.head and not request.skip
    check = result_of(run, request.raised(is_shadow=False), is_current)
    return check._replace(url=address_of(request))


def worst_on_commit(request: BotRequest, own: Check) -> Check:
    """The worst check among the open pull requests that have this newest commit.

    A forge stores one result for each commit, so they have to share it.
    """
    sharing = request.repo.bot_requests.filter(is_open=True, head=request.head)
    checks = []
    for one in sharing.order_by("number"):
        if run := one.last_review(is_shadow=False):
            check = own if one == request else check_of(one, run)
            checks.append((check, one.number))
    worst, number = min(checks, key=lambda pair: _WORST_FIRST.index(pair[0].state))
    named = f"In #{number}: {worst.description}"
    return worst if len(checks) == 1 else worst._replace(description=named)


def refused_on(request: BotRequest) -> set[str]:
    """The IDs of the pull request's findings with the verdict false positive or won't fix."""
    refused = request.repo.findings.filter(pull_request=request.number, outcome__in=REJECTED)
    return set(refused.values_list("id", flat=True))
