"""Record how someone reordered a list, so that it can be repeated after the list has changed.

For example, a repository that moves a mode up keeps it there when the base policy adds a mode.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from reviews.domain.policy.places import Place, Values, is_ordered
from reviews.domain.policy.rising import longest_rising


class Order(NamedTuple):
    """One person's reordering of a list: the result, and which entries they moved."""

    keys: tuple[str, ...]
    """The whole list, as the person left it."""
    moved: tuple[str, ...]
    """The entries that they placed. The others keep whatever order they are given."""

    @classmethod
    def between(cls, before: Sequence[str], after: Sequence[str]) -> Self:
        """Work out the fewest moves that turn one order into the other.

        An entry that was added at the end does not count as moved.
        """
        known = {key: index for index, key in enumerate(before)}
        kept = [key for key in after if key in known]
        steady = {kept[index] for index in longest_rising([known[key] for key in kept])}
        end = max((n for n, key in enumerate(after, 1) if key in known), default=0)
        return cls(tuple(after), tuple(key for key in after[:end] if key not in steady))

    def applied(self, keys: Sequence[str]) -> list[str]:
        """Reorder these keys, putting each moved entry ahead of all those that it preceded."""
        moved = set(self.moved) & set(keys)
        steady = {key: n for n, key in enumerate(key for key in keys if key not in moved)}
        ahead_of: dict[int, list[str]] = defaultdict(list)
        first_follower = len(steady)
        for key in reversed(self.keys):
            if key in moved:
                ahead_of[first_follower].append(key)
            else:
                first_follower = min(first_follower, steady.get(key, first_follower))
        result = [k for key, n in steady.items() for k in (*ahead_of.get(n, [])[::-1], key)]
        return result + ahead_of[len(steady)][::-1]


def orders_of(values: Values) -> dict[Place, list[str]]:
    """The keys of each list, and the names of the modes."""
    keys: dict[Place, list[str]] = defaultdict(list)
    for place in values:
        keys[place[:-1]].append(place[-1])
    return {place: found for place, found in keys.items() if is_ordered(place)}


def reordered(values: Values, orders: Mapping[Place, Order]) -> Values:
    """Apply each `Order` to its list in the policy's values."""
    now = orders_of(values)
    queues = {
        place: iter(order.applied(now[place])) for place, order in orders.items() if place in now
    }
    places = [(*p[:-1], next(queues[p[:-1]])) if p[:-1] in queues else p for p in values]
    # A record's fields name it too, so they must not come before the record itself.
    return {place: values[place] for place in sorted(places, key=len)}


def place_of_order(place: Place) -> Place:
    """The place that stands for a list's order in a conflict, or on a Reset button."""
    return (*place, "")
