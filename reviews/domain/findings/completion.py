"""Decide the status of a run that did not finish. Every reader and the gate use this rule.

Such a run is partial if it reported something, and failed if it reported nothing. An empty list of
findings means a clean change only when the reviewer got to the end.
"""

import re
from collections.abc import Sequence

from reviews.domain.findings.records import RunRecord, RunStatus

FINISHED = frozenset({RunStatus.COMPLETE, RunStatus.SKIPPED})

_WORDS = {
    RunStatus.COMPLETE: "success completed_with_warnings",
    RunStatus.SKIPPED: "",
    RunStatus.PARTIAL: "completed_with_errors truncated",
    RunStatus.FAILED: "error",
    RunStatus.INCOMPLETE: "aborted canceled cancelled crashed errored failure in_progress "
    "interrupted killed running timed_out timeout",
}
STATUSES = {word: status for status, words in _WORDS.items() for word in (status, *words.split())}


def status_of(word: str) -> RunStatus:
    """What a tool's word for its status means. Other words, such as `approved`, are verdicts."""
    return STATUSES.get(re.sub(r"[ -]", "_", word.lower()), RunStatus.COMPLETE)


def unfinished(has_findings: bool) -> RunStatus:
    return RunStatus.PARTIAL if has_findings else RunStatus.FAILED


def has_failed(run: RunRecord) -> bool:
    """Whether the run failed, so that its result tells nothing about the change."""
    status = unfinished(bool(run.claims)) if run.status == RunStatus.INCOMPLETE else run.status
    return status == RunStatus.FAILED


def overall_status(runs: Sequence[RunRecord]) -> RunStatus:
    """Combine the statuses of several runs. A skipped run does not count as a success."""
    statuses = {run.status for run in runs}
    if len(statuses) < 2:
        return next(iter(statuses), RunStatus.COMPLETE)
    if statuses <= FINISHED:
        return RunStatus.COMPLETE
    return unfinished(any(run.status != RunStatus.SKIPPED and not has_failed(run) for run in runs))
