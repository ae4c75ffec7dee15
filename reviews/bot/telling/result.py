"""Decide whether a pull request passes."""

from collections.abc import Sequence

from reviews.bot.models import BotFinding, BotRun
from reviews.forges.posting import Check, CheckState

REVIEWING = Check(CheckState.PENDING, "The review is running.")


def result_of(run: BotRun, findings: Sequence[BotFinding], is_current: bool) -> Check:
    """`run` is the last review. Only a whole review of the newest commit can pass."""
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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
