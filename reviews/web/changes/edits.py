"""A form that merges concurrent edits, so that one person's save never undoes another's."""

import json
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

LOADED = "loaded"


class EditForm(forms.Form):
    """A form that applies only the fields that this person changed.

    Pass the record's current values as `initial`. A hidden field remembers the values at the time
    the page was loaded. A field that the person did not touch appears in `cleaned_data` with its
    current value. If both they and someone else changed a field, it gets an error that shows the
    other value. Saving again then keeps what is in the field.
    """

    loaded = forms.CharField(widget=forms.HiddenInput, required=False)
    _is_joined = False

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == LOADED:
            return json.dumps(self._stored())
        return super().get_initial_for_field(field, field_name)

    def full_clean(self) -> None:
        # Views disable or remove fields after making the form, so this cannot happen earlier.
        clashes = self._join() if self.is_bound and not self._is_joined else {}
        super().full_clean()
        for name, theirs in clashes.items():
            said = _(
                "Someone changed this to “%(value)s” after you opened the page. "
                "Save again to keep your value, or change it first."
            )
            self.add_error(name, said % {"value": self._readable(name, theirs)})

    def _post_clean(self) -> None:
        self.cleaned_data.pop(LOADED, None)

    def _editable(self) -> dict[str, forms.Field]:
        """Return the fields to merge. Passwords and files have no stored value in the page."""
        return {
            name: field
            for name, field in self.fields.items()
            if name != LOADED
            and not field.disabled
            and not isinstance(field.widget, forms.PasswordInput | forms.FileInput)
        }

    def _stored(self) -> dict[str, list[str]]:
        return {
            name: _as_sent(field, field.prepare_value(self[name].initial))
            for name, field in self._editable().items()
        }

    def _loaded(self) -> dict[str, Any]:
        """Return the values from when the page was loaded. A script's request has none."""
        with suppress(ValueError, RecursionError):
            if isinstance(loaded := json.loads(self.data.get(self.add_prefix(LOADED), "")), dict):
                return loaded
        return {}

    def _join(self) -> dict[str, list[str]]:
        """Merge other people's changes into the data, and return the conflicting fields."""
        self._is_joined = True
        if not (loaded := self._loaded()) or not isinstance(self.data, QueryDict):
            return {}
        stored, data, clashes = self._stored(), self.data.copy(), {}
        for name, field in self._editable().items():
            typed, now = _as_sent(field, self[name].data), stored[name]
            if loaded.get(name, now) == now or typed == now:
                continue
            if typed == loaded[name]:
                data.setlist(self.add_prefix(name), now)
            else:
                clashes[name] = now
        data[self.add_prefix(LOADED)] = json.dumps(stored)
        self.data = data
        return clashes

    def _readable(self, name: str, values: list[str]) -> str:
        field = self.fields[name]
        if isinstance(field, forms.BooleanField):
            return _("on") if values else _("off")
        labels = {str(value): str(label) for value, label in getattr(field, "choices", ())}
        return ", ".join(labels.get(value, value) for value in values)


def _as_sent(field: forms.Field, value: Any) -> list[str]:
    """What a browser sends for a field that shows this value."""
    if isinstance(field, forms.BooleanField):
        return ["on"] if value else []
    values = sorted(map(str, value)) if isinstance(value, list | tuple | set) else [value]
    return [str(one).replace("\r\n", "\n") for one in values if one not in (None, "")]
