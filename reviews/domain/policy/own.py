"""A repository's own values: the difference between its policy and the base policy.

A repository stores only this difference, so that later changes to the base policy reach it.
"""

from dataclasses import dataclass, field
from typing import Self

from reviews.domain.policy.order import Order, orders_of, place_of_order, reordered
from reviews.domain.policy.places import Place, Values, is_within, record_of, without_orphans


@dataclass(frozen=True)
class Own:
    """The values that a repository sets, removes or reorders on top of the base policy."""

    values: Values = field(default_factory=dict)
    """A value of None removes what the base policy has at that place."""
    orders: dict[Place, Order] = field(default_factory=dict)

    @classmethod
    def of(cls, base: Values, wanted: Values, earlier: "Own | None" = None) -> Self:
        """Work out the own values that turn the base policy into the wanted policy.

        A value that was already in `earlier` stays an own value until it is changed or reset, even
        while the base policy happens to have the same value.
        """
        earlier = earlier or cls()
        values = {
            place: value
            for place, value in wanted.items()
            if base.get(place) != value or earlier.values.get(place) == value
        }
        removals = [place for place, value in earlier.values.items() if value is None]
        for place in [*base, *removals]:
            record = record_of(place)
            if place not in wanted and (record in (None, place) or record in wanted):
                values[place] = None
        usual, inherited = orders_of(cls(values).over(base)), orders_of(base)
        orders = {}
        for place, keys in orders_of(wanted).items():
            order = earlier.orders.get(place)
            if not order or order.applied(usual[place]) != keys:
                order = Order.between(inherited.get(place, []), keys)
            if order.moved:
                orders[place] = order
        return cls(values, orders)

    def over(self, base: Values) -> Values:
        """Apply the own values to the base policy, which gives the repository's whole policy."""
        values = {p: value for p, value in (base | self.values).items() if value is not None}
        return reordered(without_orphans(values), self.orders)

    @property
    def places(self) -> list[Place]:
        return [*self.values, *map(place_of_order, self.orders)]

    def without(self, outer: Place) -> "Own":
        """Drop the own values at and below a place, so that they are inherited again."""
        return Own(
            {place: v for place, v in self.values.items() if not is_within(place, outer)},
            {p: o for p, o in self.orders.items() if not is_within(place_of_order(p), outer)},
        )

    def keeping_records(self, effective: Values, new_base: Values) -> "Own":
        """Copy in each record that the repository has edited and the new base policy has dropped.

        Otherwise the repository would be left with only the fields that it edited.
        """
        records = {record_of(place) for place, value in self.values.items() if value is not None}
        dropped = {record for record in records if record and record not in new_base}
        values = {p: v for p, v in effective.items() if p in self.values or record_of(p) in dropped}
        return Own(values | self.values, self.orders)

    def joined(self, ancestor: "Own", other: "Own") -> "Own":
        """Merge two sets of own values. A value that either side has reset is dropped."""
        values = {
            place: value
            for one, two in ((other, self), (self, other))
            for place, value in one.values.items()
            if (place, value) not in ancestor.values.items() or (place, value) in two.values.items()
        }
        orders = other.orders if self.orders == ancestor.orders else self.orders
        return Own(values, orders)
