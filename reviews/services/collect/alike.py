"""Tell whether two files describe the same run, as a report and its trace do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Q, QuerySet

from reviews.models import Run

# Two runs that both state one of these, and state it differently, are not the same.
_TELLING = "key", "started_at", "tokens_in", "mode", "policy_version"
_SHORT_SHA = 7


def is_alike(run: Run, given: Run) -> bool:
    """Whether two runs have the same findings, and no details that contradict each other."""
    if _group_of(run) != _group_of(given):
        return False
    for name in _TELLING:
        mine, theirs = getattr(run, name), getattr(given, name)
        if mine and theirs and mine != theirs:
            return False
    both_stated = run.commit_stated and given.commit_stated
    if both_stated and not run.commit.startswith(given.commit[:_SHORT_SHA]):
        return False
    # A report and its trace may be committed separately.
    is_pair = bool(run.key) != bool(given.key) and not both_stated
    shorter, longer = sorted([run.commit, given.commit], key=len)
    return is_pair or longer.startswith(shorter)


def _group_of(run: Run) -> tuple[object, ...]:
    """The fields that must be equal for two runs to be the same. Here a blank is a value too."""
    return run.signature, run.pull_request, run.reviewer


def stored_alike(runs: QuerySet[Run], given: Run) -> Iterator[Run]:
    """Yield the stored runs that are the same as `given`, oldest first."""
    runs = maybe_alike(runs, [given]).filter(
        pull_request=given.pull_request, reviewer=given.reviewer
    )
    if given.commit_stated:
        runs = runs.filter(Q(commit_stated=False) | Q(commit__startswith=given.commit[:_SHORT_SHA]))
    return (run for run in runs.order_by("seen_at", "id").iterator(20) if is_alike(run, given))


def maybe_alike(runs: QuerySet[Run], given: Sequence[Run]) -> QuerySet[Run]:
    """Narrow the runs in SQL to those that may match, since all clean runs share a signature."""
    runs = runs.filter(signature__in={run.signature for run in given})
    for name in _TELLING:
        if all(values := {getattr(run, name) for run in given}):
            blank = "" if name in ("key", "mode") else None
            runs = runs.filter(Q(**{f"{name}__in": values}) | Q(**{name: blank}))
    return runs


class RunIndex:
    """An in-memory index that finds matching runs within one file without comparing all pairs."""

    def __init__(self) -> None:
        self._filed: dict[tuple[object, ...], dict[str, Run]] = defaultdict(dict)

    def add(self, run: Run) -> None:
        for label in _labels(run):
            self._filed[_group_of(run), *label][run.id] = run

    def remove(self, run: Run) -> None:
        for label in _labels(run):
            del self._filed[_group_of(run), *label][run.id]

    def alike(self, given: Run) -> Iterator[Run]:
        group = _group_of(given)
        choices = [
            [self._filed.get((group, name, one), {}) for one in {value, None}]
            for name, value in _labels(given)
            if value or not name
        ]
        fewest = min(choices, key=lambda parts: sum(map(len, parts)))
        return (run for part in fewest for run in part.values() if is_alike(run, given))


def _labels(run: Run) -> list[tuple[str, object]]:
    """List a run's details as (name, value), with None where unknown. All runs share the first."""
    is_sha = run.commit_stated and len(run.commit) >= _SHORT_SHA
    stated = [(name, getattr(run, name) or None) for name in _TELLING]
    return [("", None), ("commit", run.commit[:_SHORT_SHA] if is_sha else None), *stated]
