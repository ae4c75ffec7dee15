"""Keep the drafts that hold a decision or a pattern in step with it, in the same transaction."""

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
    """Replace an entry in the drafts that hold its wording, or take it out of them."""

    slot: Slot
    was: Data
    now: Data | None


_enclosing: ContextVar[list[Move] | None] = ContextVar("moves", default=None)


@contextmanager
def moving(expected: list[Move], actor: str) -> Iterator[list[Move]]:
    """A transaction that ends by making the moves which were appended to the list it gives.

    Editing YAML is slow, so the `expected` moves are worked out before the transaction begins.
    They are worked out inside it only if somebody else changed the entry or the draft meanwhile.
    Within another such block, the moves are left to that one.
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
    """An entry that somebody reworded in the draft is left alone."""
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
