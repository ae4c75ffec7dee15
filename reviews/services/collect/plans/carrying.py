"""Carry plans out: small ones in one transaction, and large ones in many short ones.

A large plan writes its new rows hidden. One transaction then reveals them, and makes the first of
the updates. A kill before that leaves only hidden rows, which the next import deletes. After it,
the next plan for the same file writes the remaining updates.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from django.db import transaction
from filelock import Timeout

from reviews.domain.progress import Progress, silent
from reviews.models import Repository
from reviews.services.batches import in_batches
from reviews.services.collect.plans.plan import Busy, Overtaken, Plan, Work
from reviews.services.collect.plans.staging import Staging, discard_staged
from reviews.services.locks import import_lock, lock_rows

P = TypeVar("P", bound=Plan)

# This many findings, comments or steps take about a quarter of a second to write.
AT_ONCE = 1000


def carry_out(
    repo: Repository,
    make: Callable[[], P],
    size: int,
    artifact_id: int = 0,
    may_wait: bool = True,
    progress: Progress = silent,
) -> P:
    """Make the plan and write it, as often as it is overtaken. `size` is at most the plan's own.

    This waits for the repository's large import if it is large itself, or shares a finding or a
    run with that import. Unless it `may_wait`, it raises `Busy` instead.
    """
    with suppress(Busy):
        _raise_if_amending(repo)
        while size <= AT_ONCE and (size := (plan := make()).size) <= AT_ONCE:
            with suppress(Overtaken):
                return write_at_once(repo, plan)
    with ExitStack() as held:
        try:
            held.enter_context(import_lock(repo, may_wait))
        except Timeout as error:
            raise Busy from error
        _raise_if_amending(repo)
        while True:
            discard_staged(repo)
            with suppress(Overtaken):
                return _write_in_batches(make(), Staging(repo, artifact_id), progress)


def write_at_once(repo: Repository, plan: P) -> P:
    """One transaction, whatever the plan's size."""
    works = _drawn([*plan.additions(None), *plan.updates(None)])
    with _turn(repo, plan, None):
        _write(works)
        plan.finish()
    return plan


def _write_in_batches(plan: P, staging: Staging, progress: Progress) -> P:
    done = 0

    def write(work: Work, batch: list[Any]) -> None:
        nonlocal done
        with _turn(staging.repo, plan, staging):
            work.write(batch)
        done += len(batch)
        progress("Storing findings", min(done, plan.size), plan.size)

    for work in plan.additions(staging):
        in_batches(work.items, partial(write, work))
    updates = [Work(iter(work.items), work.write) for work in plan.updates(staging)]
    first = _drawn(updates, AT_ONCE)
    staging.count()
    with _turn(staging.repo, plan, staging):
        staging.reveal()
        plan.begin()
        _write(first)
    for work in updates:
        in_batches(work.items, partial(write, work))
    with _turn(staging.repo, plan, staging):
        plan.finish()
    return plan


def _raise_if_amending(repo: Repository) -> None:
    """Nothing is matched with findings that a removal or a correction has left half changed."""
    if repo.amendments.filter(begun=True).exists():
        raise Busy


def _drawn(works: Sequence[Work], most: int | None = None) -> list[Work]:
    """The first so many of all their items, made ready for one transaction."""
    drawn = []
    for work in works:
        drawn.append(Work(items := list(islice(work.items, most)), work.write))
        most = most and most - len(items)
    return drawn


def _write(works: Sequence[Work]) -> None:
    for work in works:
        if items := list(work.items):
            work.write(items)


@contextmanager
def _turn(repo: Repository, plan: Plan, staging: Staging | None) -> Iterator[None]:
    # Under a savepoint, each row costs SQLite more than the last, so large plans have none.
    with transaction.atomic(savepoint=staging is None and plan.size <= AT_ONCE):
        lock_rows(repo)
        if staging is None:
            _raise_if_amending(repo)
        with plan.guarded(staging):
            yield
