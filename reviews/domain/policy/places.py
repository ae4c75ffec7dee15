"""Flatten a policy into a mapping from places to values, so that policies can be compared.

A place is a path such as `("noise_filter", "max_nits")`. An entry of a list is named by its ID, its
path or its content, never by its position, so inserting an entry does not change the others'
places. A record is an entry with fields: a mode, a pattern, a decision or a path prompt. The
record's own place has the value `{}`, which says that the record exists.

`values_of` flattens a policy, and `data_of_values` rebuilds it.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from reviews.domain.policy.schema import Data, NoiseFilter, Policy

Place = tuple[str, ...]
Values = dict[Place, Any]

_KEEP = ("noise_filter", "always_keep")
_KEPT_BY_DEFAULT = {
    name: [word.value for word in words]
    for name, words in NoiseFilter.model_fields["always_keep"].default
}


@dataclass(frozen=True)
class _Shape:
    """What the schema allows at a place. With no fields and no entry, it is a plain value."""

    fields: dict[str, "_Shape"] = field(default_factory=dict)
    entry: "_Shape | None" = None
    is_list: bool = False

    @cached_property
    def named_by(self) -> str:
        return next((name for name in ("id", "path") if name in self.fields), "")

    def below(self, key: str) -> "_Shape":
        if self.entry is None:
            return self.fields.get(key, _PLAIN)
        return _PLAIN if self.is_list and not self.entry.named_by else self.entry


_PLAIN = _Shape()


def _shape_of(kind: Any) -> _Shape:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _shape_of(arguments[0])
    if origin is tuple:
        return _Shape(entry=_shape_of(arguments[0]), is_list=True)
    if origin is dict:
        return _Shape(entry=_shape_of(arguments[1]))
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return _Shape({name: _shape_of(f.annotation) for name, f in kind.model_fields.items()})
    return _PLAIN


_POLICY = _shape_of(Policy)


def _shape_at(place: Place) -> _Shape:
    shape = _POLICY
    for key in place:
        shape = shape.below(key)
    return shape


def listed(value: Any) -> list[Any]:
    """The value as a list. A policy file may give a single value where a list belongs."""
    return value if isinstance(value, list) else [] if value is None else [value]


def is_list(place: Place) -> bool:
    return _shape_at(place).is_list


def is_ordered(place: Place) -> bool:
    """Whether the order of the entries at this place is part of the policy."""
    return place == ("modes",) or (is_list(place) and place[:2] != _KEEP)


def is_within(place: Place, outer: Place) -> bool:
    return place[: len(outer)] == outer


def record_of(place: Place) -> Place | None:
    """The record that is at this place, or that holds it."""
    shape = _POLICY
    for depth, key in enumerate(place, 1):
        has_entries, shape = shape.entry is not None, shape.below(key)
        if has_entries and shape.fields:
            return place[:depth]
    return None


def keyed(place: Place, items: Any) -> dict[str, Any]:
    """Key a list's entries by names that stay the same when the list is edited."""
    shape, seen = _shape_at(place).entry or _PLAIN, Counter[str]()
    entries = {}
    for item in listed(items):
        if not isinstance(item, dict):
            key = str(item)
        elif shape.named_by:
            key = str(item.get(shape.named_by))
        else:
            key = json.dumps(_plain_entry(shape, item), ensure_ascii=False)
        seen[key] += 1
        entries[key if seen[key] == 1 else f"{key}\n({seen[key]})"] = item
    return entries


def _plain_entry(shape: _Shape, item: Data) -> Data:
    """Normalise an entry that has no name, such as a mute, so that it can be compared."""
    return {
        name: listed(item[name]) if part.is_list else item[name]
        for name, part in shape.fields.items()
        if item.get(name) not in (None, "", []) and item[name] is not False
    }


def values_of(data: Data) -> Values:
    """Flatten a policy's data.

    A missing `always_keep` is filled in with its defaults, so that a policy can remove one of them.
    """
    data = {key: value for key, value in data.items() if key not in ("schema", "version")}
    rules = data.get(_KEEP[0]) or {}
    if isinstance(rules, dict) and rules.get(_KEEP[1]) is None:
        data[_KEEP[0]] = rules | {_KEEP[1]: _KEPT_BY_DEFAULT}
    return dict(_walk((), _POLICY, data))


def _walk(place: Place, shape: _Shape, value: Any) -> Iterator[tuple[Place, Any]]:
    if shape.is_list:
        value = keyed(place, value)
    elif not (isinstance(value, dict) and (shape.fields or shape.entry)):
        yield place, value
        return
    for key, inner in value.items():
        part = shape.below(key)
        if shape.entry and part.fields:
            yield (*place, key), {}
        elif shape.entry and shape.entry.fields and isinstance(inner, dict):
            inner = _plain_entry(shape.entry, inner)
        if inner is not None:
            yield from _walk((*place, key), part, inner)


def without_orphans(values: Values) -> Values:
    """Leave out the values of records that do not exist."""
    return {place: v for place, v in values.items() if (record_of(place) or place) in values}


def data_of_values(values: Values, like: Data) -> Data:
    """Rebuild a policy's data from its values.

    Unchanged parts keep the form they have in `like`.
    """
    return dict(_spelled(_nested(values), _nested(values_of(like)), like))


def _tree(values: Values, root: Place) -> Any:
    tree: Data = {}
    for place, value in values.items():
        holder = tree
        for key in place[len(root) : -1]:
            holder = holder.setdefault(key, {})
        holder.setdefault(place[-1], {} if value == {} else value)
    return _with_lists(_shape_at(root), tree)


def _nested(values: Values) -> Data:
    data = _tree(values, ())
    rules = data.setdefault(_KEEP[0], {})
    if rules.setdefault(_KEEP[1], {}) == _KEPT_BY_DEFAULT:
        del rules[_KEEP[1]]
    return {key: value for key, value in data.items() if value != {}}


def _with_lists(shape: _Shape, value: Any) -> Any:
    if shape is _PLAIN or not isinstance(value, dict):
        return value
    inner = {key: _with_lists(shape.below(key), part) for key, part in value.items()}
    return list(inner.values()) if shape.is_list else inner


def _spelled(new: Any, old: Any, written: Any) -> Any:
    """Return `new`, but with each unchanged part in the form that the file uses.

    `written` is what the file has, and `old` is the normalised form of `written`.
    """
    if isinstance(new, dict) and isinstance(old, dict) and isinstance(written, dict):
        empty = {key: value for key, value in written.items() if key not in old and key not in new}
        return {k: _spelled(v, old.get(k), written.get(k)) for k, v in new.items()} | empty
    if new == old:
        return written
    if isinstance(new, list) and isinstance(old, list):
        spellings = dict(zip(map(repr, old), listed(written), strict=False))
        return [spellings.get(repr(item), item) for item in new]
    return new


def name_of(place: Place) -> str:
    return ".".join(key for key in place if key)


def part_at(values: Values, place: Place) -> Any:
    """The value, list or record at a place, or None."""
    inside = {p: value for p, value in values.items() if p != place and is_within(p, place)}
    return _tree(inside, place) if inside else values.get(place)
