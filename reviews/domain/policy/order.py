"""How one person reordered a list, in a form that still applies after others have changed it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from reviews.domain.policy.places import Place, Values, is_ordered


class Order(NamedTuple):
    keys: tuple[str, ...]
    """The whole list, as the person left it."""
    moved: tuple[str, ...]
    """The entries that they placed. The others keep whatever order they are given."""

    @classmethod
    def between(cls, before: Sequence[str], after: Sequence[str]) -> Self:
        """A new entry at the end of the list has not been placed."""
        known, remaining = set(before), set(after)
        old, new = [k for k in before if k in remaining], [k for k in after if k in known]
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        steady = {key for start, _, size in blocks for key in old[start : start + size]}
        end = max((n for n, key in enumerate(after, 1) if key in known), default=0)
        return cls(tuple(after), tuple(key for key in after[:end] if key not in steady))

    def applied(self, keys: Sequence[str]) -> list[str]:
        """Each moved entry goes before all those that it came before."""
        moved = set(self.moved) & set(keys)
        result = [key for key in keys if key not in moved]
        followers: set[str] = set()
        for key in reversed(self.keys):
            if key in moved:
                at = next((n for n, other in enumerate(result) if other in followers), len(result))
                result.insert(at, key)
            followers.add(key)
        return result


def orders_of(values: Values) -> dict[Place, list[str]]:
    """The keys of each list, and the names of the modes."""
    keys: dict[Place, list[str]] = defaultdict(list)
    for place in values:
        keys[place[:-1]].append(place[-1])
    return {place: found for place, found in keys.items() if is_ordered(place)}


def reordered(values: Values, orders: Mapping[Place, Order]) -> Values:
    """Each list is rearranged among the positions that its entries had."""
    now = orders_of(values)
    queues = {
        place: iter(order.applied(now[place])) for place, order in orders.items() if place in now
    }
    places = [(*p[:-1], next(queues[p[:-1]])) if p[:-1] in queues else p for p in values]
    # A record's fields name it too, so they must not come before the record itself.
    return {place: values[place] for place in sorted(places, key=len)}


def place_of_order(place: Place) -> Place:
    """Where the order of a list is said to be, when it clashes or is reset."""
    return (*place, "")
