"""A list of a policy, such as its mutes or its modes, as one form for each entry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from django import forms

from reviews.domain.policy.places import Place
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import MAX_LIST_ITEMS
from reviews.web.tuning.forms import USED_TWICE, PartForm

# Twice the limit of a list, so that one which is too long gets the policy's own message.
MAX_ROWS = 2 * MAX_LIST_ITEMS


class Slot(NamedTuple):
    """One row's position in the form.

    A row keeps its number while the page is open, so that typing never lands in another entry.
    """

    number: int
    key: str | None = None
    """The entry that it shows. None for one that is not in the policy."""
    is_removed: bool = False


class Entry(NamedTuple):
    """One entry of a list: as the YAML has it, and with the defaults that the form shows."""

    written: Data
    """As the YAML has it."""
    shown: Data


class Row(NamedTuple):
    """One entry of a list in the policy editor, such as a mute, with the form that edits it."""

    slot: Slot
    form: Any


def with_changes(written: Data, form: forms.Form) -> Data:
    """Apply a form's changed, valid fields to the data, and leave the other fields alone."""
    data = dict(written)
    for name in form.changed_data:
        if name not in form.errors:
            value = form.cleaned_data[name]
            data[name] = value if _is_set(form, name, value) else None
    return {name: value for name, value in data.items() if value is not None}


def _is_set(form: forms.Form, name: str, value: Any) -> bool:
    """Whether a field has a value. A checkbox cannot be blank, so its default means "not set"."""
    if isinstance(value, bool) and isinstance(form, PartForm):
        return name in form.value()
    return value not in ("", [])


def next_number(slots: Sequence[Slot]) -> int:
    return max((slot.number for slot in slots), default=-1) + 1


def arranged(slots: Sequence[Slot], keys: Sequence[str]) -> list[Slot]:
    """Assign a row to each of these entries. Blank and removed rows stay where they were."""
    numbers = {slot.key: slot.number for slot in slots}
    unused = count(next_number(slots))
    result = [Slot(numbers[key] if key in numbers else next(unused), key) for key in keys]
    last = max((n for n, slot in enumerate(slots) if slot.key is not None), default=-1)
    for n, slot in enumerate(slots):
        if slot.key is None:
            result.insert(n if n < last else len(result), slot)
    return result


class Rows:
    """The forms for one list of the policy, with one form for each entry."""

    def __init__(
        self,
        prefix: str,
        place: Place,
        entries: dict[str, Entry],
        slots: Sequence[Slot],
        make_form: Callable[[str, Entry], forms.Form],
    ) -> None:
        self.prefix, self.place, self.entries = prefix, place, entries
        self.rows = [
            Row(slot, make_form(f"{prefix}-{slot.number}", self._entry(slot))) for slot in slots
        ]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @property
    def forms(self) -> list[Any]:
        return [row.form for row in self.rows if not row.slot.is_removed]

    @property
    def total(self) -> int:
        return next_number([row.slot for row in self.rows])

    def is_valid(self) -> bool:
        return all(form.is_valid() for form in self.forms)

    def _entry(self, slot: Slot) -> Entry:
        return self.entries.get(slot.key or "", Entry({}, {}))

    def written(self) -> dict[int, Data]:
        """The entries by row number. A row with a mistake keeps its entry as it was."""
        entries = {}
        for slot, form in self.rows:
            entry = self._entry(slot).written
            if not slot.is_removed and form.has_changed() and form.is_valid():
                entry = with_changes(entry, form) if form.value() else {}
            if entry and not slot.is_removed:
                entries[slot.number] = entry
        return entries

    def require_distinct(self, field: str) -> None:
        """Mark duplicate names as errors. Of two rows with one name, the renamed row gets the
        error.
        """
        names = {number: entry[field] for number, entry in self.written().items()}
        uses, renamed = Counter(names.values()), defaultdict[str, list[Row]](list)
        for row in self.rows:
            if names.get(row.slot.number) not in (None, row.slot.key):
                renamed[names[row.slot.number]].append(row)
        doubtful = list(renamed)
        while doubtful:
            name = doubtful.pop()
            while uses[name] > 1 and renamed[name]:
                slot, form = renamed[name].pop()
                form.add_error(field, USED_TWICE)
                uses[name] -= 1
                # The row keeps its old name, which another row may have been given.
                if slot.key:
                    uses[slot.key] += 1
                    doubtful.append(slot.key)


def after_button(slots: list[Slot], verb: str, number: int) -> list[Slot]:
    """Apply Add, Remove, Undo or Move up."""
    at = next((n for n, slot in enumerate(slots) if slot.number == number), None)
    slots = list(slots)
    if verb == "add" and at is None:
        slots.append(Slot(number))
    elif verb in ("remove", "restore") and at is not None:
        slots[at] = slots[at]._replace(is_removed=verb == "remove")
    elif verb == "up" and at:
        slots[at - 1 : at + 1] = slots[at], slots[at - 1]
    return slots
