"""A list of checkboxes for choosing repositories, people or teams.

The form also submits which boxes were ticked when the page was loaded. A save therefore applies
only what this person changed, and keeps what someone else changed in the meantime.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from reviews.models import Repository

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    """One checkbox. `item` is the object that it stands for, and `value` is what the form sends."""

    item: T
    value: str
    label: str
    note: str = ""
    is_locked: bool = False
    """It is shown, and no save changes it."""


class Row(NamedTuple, Generic[T]):
    """A checkbox as it is rendered."""

    option: Option[T]
    is_ticked: bool


def repo_option(repo: Repository, value: str = "") -> Option[Repository]:
    note = _("restricted") if repo.is_restricted else pgettext("access", "open")
    return Option(repo, value or str(repo.pk), repo.name, note)


class Picker(Generic[T]):
    """The state of one list of checkboxes, which `accounts/picker.html` renders.

    `stored` holds the values that are chosen in the database, and `data` is the submitted form.
    """

    def __init__(
        self,
        name: str,
        options: Sequence[Option[T]],
        stored: Iterable[object] = (),
        data: QueryDict | None = None,
    ) -> None:
        self.name, self._options = name, options
        self._stored = self._ticked = {str(value) for value in stored}
        if data is not None:
            free = {option.value for option in options if not option.is_locked}
            sent, loaded = set(data.getlist(name)) & free, self._loaded_in(data) & free
            self._ticked = (self._stored | (sent - loaded)) - (loaded - sent)

    def _loaded_in(self, data: QueryDict) -> set[str]:
        """Return the values that were ticked on loading.

        A script sends none, so it can only add.
        """
        with suppress(ValueError, TypeError, RecursionError):
            return set(json.loads(data.get(f"{self.name}_loaded", "")))
        return set()

    def _items(self, values: set[str]) -> list[T]:
        return [option.item for option in self._options if option.value in values]

    @property
    def chosen(self) -> list[T]:
        return self._items(self._ticked)

    @property
    def added(self) -> list[T]:
        return self._items(self._ticked - self._stored)

    @property
    def removed(self) -> list[T]:
        return self._items(self._stored - self._ticked)

    @property
    def loaded(self) -> str:
        """The ticked values as JSON, for the hidden field.

        Locked boxes are left out. A browser never submits them, so one that was unlocked in the
        meantime would look as if the person had unticked it.
        """
        free = (option.value for option in self._options if not option.is_locked)
        return json.dumps([value for value in free if value in self._stored])

    @property
    def rows(self) -> list[Row[T]]:
        """Each option with whether it is ticked. Ticked options come first."""
        rows = (Row(option, option.value in self._ticked) for option in self._options)
        return sorted(rows, key=lambda row: (not row.is_ticked, row.option.label.casefold()))
