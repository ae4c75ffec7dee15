"""When a decision or pattern changes, update the drafts that hold it, in the same transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple

from django.db import transaction

from knowledge.services.policy_entries import Slot, has_wording, is_same
from reviews.domain.policy.schema import Data
from reviews.models import Repository
from reviews.queries.policy.drafts import drafting
from reviews.services.policy import drafts
from reviews.services.policy.change import PolicyChange, changing, up_to_date


class Move(NamedTuple):
    """One update to drafts: replace the entry `was` with `now`, or remove it if `now` is None."""

    slot: Slot
    was: Data
    now: Data | None


_enclosing: ContextVar[list[Move] | None] = ContextVar("moves", default=None)


@contextmanager
def moving(expected: list[Move], actor: str) -> Iterator[list[Move]]:
    """Open a transaction, yield a list, and finally apply the moves that the block appended.

    Editing YAML is slow, so the `expected` moves are prepared before the transaction begins. They
    are redone inside it only if somebody changed the entry or the draft meanwhile. When blocks are
    nested, the outermost block applies all the moves.
    """
    outer, moves = _enclosing.get(), list[Move]()
    repos = _holders(expected) if outer is None else []
    prepared = {repo: _make(up_to_date(repo), expected, actor) for repo in repos}
    token = _enclosing.set(moves)
    try:
        with transaction.atomic():
            yield moves
            if outer is not None:
                outer += moves
                return
            for repo in repos if moves == expected else _holders(moves):
                if not (moves == expected and prepared[repo].write()):
                    changing(repo, partial(_make, moves=moves, actor=actor))
    finally:
        _enclosing.reset(token)


def _holders(moves: Sequence[Move]) -> list[Repository | None]:
    slots = {move.slot for move in moves}
    allowed = {slot.repo for slot in slots}
    found = (
        repo
        for section in {slot.section for slot in slots}
        for repo in drafting(section, [slot.id for slot in slots])
    )
    return [repo for repo in dict.fromkeys(found) if {None, repo} & allowed]


def _make(change: PolicyChange, moves: Sequence[Move], actor: str) -> PolicyChange:
    """Apply moves to one draft. An entry that somebody reworded in the draft is left alone."""
    for section in {move.slot.section for move in moves}:
        held, removed, added = drafts.own_entries(change.draft(), section), [], []
        for slot, was, now in moves:
            if slot.section != section or slot.repo not in (None, change.repo):
                continue
            if slot.id in held and has_wording(entry := slot.read(held[slot.id]), was):
                removed += [slot.id] if now is None or now["id"] != slot.id else []
                added += [now] if now and not is_same(entry, now) else []
        if removed or added:
            drafts.replace_entries(change, section, removed, added, actor)
    return change
