"""Write a plan: a small one in one transaction, and a large one in many short ones.

A large plan first writes its new rows hidden. One transaction then reveals them, and makes the
first updates. If the process is killed before that, only hidden rows remain, and the next import
deletes them. If it is killed later, the next plan for the same file writes the remaining updates.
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
    """Make a plan and write it. If another writer outdates it, make it again.

    `size` is a lower bound for the plan's size. A plan must wait for the repository's running large
    import if it is large too, or if it shares a finding or a run with that import. Unless it
    `may_wait`, it raises `Busy` instead.
    """
    with suppress(Busy):
        _raise_if_amending(repo)
        while size <= AT_ONCE:
            plan = make()
            size = plan.size
            if size <= AT_ONCE:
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
    """Write the whole plan in one transaction, whatever its size."""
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
    """Raise `Busy` while a removal or correction has left findings half changed."""
    if repo.amendments.filter(begun=True).exists():
        raise Busy


def _drawn(works: Sequence[Work], most: int | None = None) -> list[Work]:
    """Compute the first `most` items of these works now, before a transaction begins."""
    drawn = []
    for work in works:
        items = list(islice(work.items, most))
        drawn.append(Work(items, work.write))
        most = most and most - len(items)
    return drawn


def _write(works: Sequence[Work]) -> None:
    for work in works:
        if items := list(work.items):
            work.write(items)


@contextmanager
def _turn(repo: Repository, plan: Plan, staging: Staging | None) -> Iterator[None]:
    """One transaction of a plan, with the repository's rows locked."""
    # Under a savepoint, each row costs SQLite more than the last, so large plans have none.
    with transaction.atomic(savepoint=staging is None and plan.size <= AT_ONCE):
        lock_rows(repo)
        if staging is None:
            _raise_if_amending(repo)
        with plan.guarded(staging):
            yield
