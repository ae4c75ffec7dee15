"""Merge two sets of changes to a policy, value by value.

This is needed when two people edit a draft at once, when a version is saved under an open draft,
and when someone edits the file in git. `join` is the three-way merge. `layered` is simpler: it adds
one partial policy on top of another.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from reviews.domain.findings.identity import short_id
from reviews.domain.policy.order import Order, orders_of, place_of_order, reordered
from reviews.domain.policy.places import (
    Place,
    Values,
    data_of_values,
    name_of,
    part_at,
    record_of,
    values_of,
    without_orphans,
)
from reviews.domain.policy.schema import Data

Addition = Data | Callable[[Data], Data]
"""Settings to merge into a policy, or a function that makes them from that policy."""


class Merged(NamedTuple):
    """The result of `merge`: the merged policy, and the keys that conflict."""

    data: Data
    conflicts: list[str]
    """The keys that both sides changed differently. `data` has our value for each."""


class Clash(NamedTuple):
    """A merge conflict: both sides changed one value differently. None means it was removed."""

    place: Place
    ours: Any
    theirs: Any

    @property
    def name(self) -> str:
        return name_of(self.place)

    @property
    def id(self) -> str:
        """An ID that changes with the other side's value.

        A person's choice is sent with this ID, so it cannot overrule a value that they have not
        seen.
        """
        return short_id(self.place, self.theirs)


class Joined(NamedTuple):
    """The result of `join`: the merged values, and the conflicts that were met."""

    values: Values
    clashes: list[Clash]


def keep_ours(clash: Clash) -> bool:
    return True


def merge(ancestor: Data, ours: Data, theirs: Data) -> Merged:
    values, clashes = join(values_of(ancestor), values_of(ours), values_of(theirs))
    return Merged(data_of_values(values, unnumbered(ours)), [clash.name for clash in clashes])


def join(
    ancestor: Values,
    ours: Values,
    theirs: Values,
    ours_wins: Callable[[Clash], bool] = keep_ours,
    disputed: Collection[Place] = (),
) -> Joined:
    """Merge the changes that each side made to the ancestor.

    `ours_wins` chooses the value for each conflict. `disputed` lists places with an earlier,
    unresolved conflict, which are reported again for as long as the two sides differ.
    """
    disputed = set(disputed)
    removed = {place for place in ancestor if (place in ours) != (place in theirs)}
    # A record that one side removed is kept or dropped as a whole.
    whole = {place for place in removed.union(disputed) if record_of(place) == place}
    before, mine, other = (_units(side, whole) for side in (ancestor, ours, theirs))
    values: Values = {}
    clashes = []
    for unit in other | mine:
        was, one, two = before.get(unit), mine.get(unit), other.get(unit)
        if one == two or (was in (one, two) and unit not in disputed):
            values |= (two if one == was else one) or {}
        else:
            clashes.append(clash := Clash(unit, part_at(one or {}, unit), part_at(two or {}, unit)))
            values |= (one if ours_wins(clash) else two) or {}

    old_orders, their_orders, moves = orders_of(ancestor), orders_of(theirs), {}
    for place, keys in orders_of(ours).items():
        old, their = old_orders.get(place, []), their_orders.get(place, [])
        shared = set(old) & set(keys) & set(their)
        was_in, one_in, two_in = ([k for k in side if k in shared] for side in (old, keys, their))
        is_disputed = place_of_order(place) in disputed
        follows_ours = one_in != was_in
        if one_in != two_in and (was_in not in (one_in, two_in) or is_disputed):
            clashes.append(clash := Clash(place_of_order(place), one_in, two_in))
            follows_ours = ours_wins(clash)
        known = set(their)
        moves[place] = Order.between(
            their if follows_ours else [k for k in keys if k in known], keys
        )
    return Joined(reordered(without_orphans(values), moves), clashes)


def _units(values: Values, whole: Collection[Place | None]) -> dict[Place, Values]:
    units: dict[Place, Values] = defaultdict(dict)
    for place, value in values.items():
        record = record_of(place)
        units[record if record and record in whole else place][place] = value
    return units


def layered(base: Data, over: Data) -> Data:
    """Add the settings of `over` to those of `base`.

    Lists are concatenated. An entry with the same ID, and any single value, replaces that of
    `base`. Modes that both have are put in the order of `over`.
    """
    data = dict(_stacked(unnumbered(base), unnumbered(over)))
    inherited, stated = base.get("modes"), over.get("modes")
    if isinstance(inherited, dict) and isinstance(stated, dict):
        names = Order.between(list(inherited), list(stated)).applied(list(data["modes"]))
        data["modes"] = {name: data["modes"][name] for name in names}
    return data


def _stacked(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return {key: _stacked(base.get(key), over.get(key)) for key in base | over}
    if isinstance(base, list) or isinstance(over, list):
        return list((_by_identity(base) | _by_identity(over)).values())
    return base if over is None else over


def unnumbered(data: Data) -> Data:
    return {key: value for key, value in data.items() if key != "version"}


def differences(one: Any, other: Any, place: str = "") -> list[str]:
    """The dotted keys whose values differ."""
    if not (isinstance(one or {}, dict) and isinstance(other or {}, dict) and (one or other)):
        return [place] if one != other else []
    one, other = one or {}, other or {}
    return [
        found
        for key in one | other
        if place or key != "version"
        for found in differences(one.get(key), other.get(key), f"{place}.{key}".lstrip("."))
    ]


def _by_identity(items: Any) -> dict[str, Any]:
    """Key a list's entries by their ID or path, so that an edited entry replaces the original."""
    listed = items if isinstance(items, list) else [] if items is None else [items]
    keyed: dict[str, Any] = {}
    for item in listed:
        key = str(item)
        if isinstance(item, dict):
            key = str(item.get("id") or item.get("path") or sorted(item.items()))
        keyed[key if keyed.get(key, item) == item else f"{key} {item}"] = item
    return keyed
