"""Work out which of the editor's values are inherited, and which the repository sets itself."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from reviews.domain.policy.places import Place, is_list, name_of, part_at, record_of
from reviews.formats.config import yaml_text
from reviews.queries.policy.layers import Layers, values_of_base

_PLACE = TypeAdapter(Place)


class Origin(NamedTuple):
    """Where one value comes from, for its "Inherited" or "Set here" badge and its Reset button."""

    place: Place
    is_own: bool
    is_in_base: bool
    is_set: bool
    base_value: str = ""

    @property
    def name(self) -> str:
        return name_of_origin(self.place)

    @property
    def button(self) -> str:
        """The value of its Reset button."""
        return json.dumps(self.place)


def name_of_origin(place: Place) -> str:
    return name_of(place) if place[-1] else _("the order of %(list)s") % {"list": name_of(place)}


def place_named(button: str) -> Place:
    """The place that a Reset button's value names. Empty if the value is not valid."""
    with suppress(ValidationError):
        return _PLACE.validate_json(button)
    return ()


def readable(value: Any) -> str:
    if value is None:
        return _("not set")
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        return ", ".join(map(str, value))
    return yaml_text.dump(value).strip() if isinstance(value, list | dict) else str(value)


def _with_holders(places: Any) -> set[Place]:
    return {place[:depth] for place in places for depth in range(1, len(place) + 1)}


class Origins:
    """Looks up the `Origin` of any place in one draft."""

    def __init__(self, layers: Layers) -> None:
        self._own_places, self._base = layers.own.places, values_of_base(layers.base)
        self._own, self._inherited = _with_holders(self._own_places), _with_holders(self._base)
        self._set = _with_holders(layers.values)

    def at(self, place: Place) -> Origin:
        return Origin(place, place in self._own, place in self._inherited, place in self._set)

    def of_field(self, place: Place) -> Origin:
        """Return a field's origin, with the inherited value that Reset would restore."""
        origin = self.at(place)
        if not origin.is_own:
            return origin
        return origin._replace(base_value=readable(part_at(self._base, place)))

    def own(self) -> list[Origin]:
        """List the origin of each field, record and order that the repository sets itself."""
        places = (
            record_of(place) or (place[:-1] if place[-1] and is_list(place[:-1]) else place)
            for place in self._own_places
        )
        return [self.at(place) for place in dict.fromkeys(places)]
