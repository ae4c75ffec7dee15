"""The editor's tabs, called sheets. Each shows part of a policy as forms, and writes back edits."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Self

from django import forms

from reviews.domain.policy.modes import STARTERS
from reviews.domain.policy.places import Place, keyed, listed, values_of
from reviews.domain.policy.schema import Data, Policy
from reviews.formats.config import policy_file
from reviews.web.fields import Lines
from reviews.web.tuning import forms as parts
from reviews.web.tuning.rows import (
    MAX_ROWS,
    Entry,
    Rows,
    Slot,
    after_button,
    arranged,
    next_number,
    with_changes,
)

Layout = dict[str, list[Slot]]
"""The rows on a page, for the prefix of each list."""

_ROW_BUTTON = re.compile(r"(\w+) (\w+)-(\d{1,6})")
# Where the form or the rows with each prefix are in the policy.
PLACES: dict[str, Place] = {
    "filter": ("noise_filter",),
    "mute": ("noise_filter", "mute"),
    "keep": ("noise_filter", "always_keep"),
    "d": (),
    "mode": ("modes",),
    "prompts": ("prompts",),
    "category": ("prompts", "categories"),
    "path": ("prompts", "paths"),
}
# The lists that the YAML holds as mappings, and the field that gives each entry's key.
_KEY_FIELDS = {"mode": "name", "category": "category"}


class Sheet:
    """One tab of the editor.

    A subclass creates its forms in `build`, and returns their values as policy data from `written`.
    """

    def __init__(
        self, text: str, posted: Mapping[str, Any] | None = None, layout: Layout | None = None
    ) -> None:
        self.text, self.posted, self.layout = text, posted, layout or {}
        self.all: list[Any] = []
        self._read()

    def _read(self) -> None:
        policy = policy_file.parse(self.text)
        self.data = policy_file.data_of(self.text)
        self.build(policy)

    def build(self, policy: Policy) -> None:
        raise NotImplementedError

    def written(self) -> Data:
        raise NotImplementedError

    def at(self, prefix: str) -> Any:
        """What the YAML has for a form or for a list of rows."""
        found: Any = self.data
        for key in PLACES.get(prefix, ()):
            found = (found or {}).get(key)
        return found

    def form(self, kind: type[forms.Form], prefix: str, initial: Data) -> Any:
        self.all.append(made := self._form(kind, prefix, Entry(self.at(prefix) or {}, initial)))
        return made

    def _form(self, kind: type[forms.Form], prefix: str, entry: Entry) -> forms.Form:
        """Build a form. If the person did not touch it, it is not validated and changes nothing."""
        initial = dict(entry.shown)
        form = kind(
            self.posted,
            prefix=prefix,
            initial=initial,
            empty_permitted=True,
            use_required_attribute=False,
        )
        for name, field in form.fields.items():
            if isinstance(field, Lines):
                form.initial[name] = field.stored = listed(entry.written.get(name))
        return form

    def rows(self, kind: type[parts.PartForm], prefix: str, initial: Iterable[Data]) -> Any:
        held, place = self.at(prefix), PLACES[prefix]
        if key_field := _KEY_FIELDS.get(prefix):
            written = {
                key: {key_field: key} | (v if isinstance(v, dict) else {"prompt": v} if v else {})
                for key, v in (held or {}).items()
            }
        else:
            written = keyed(place, held)
        entries = {k: Entry(v, shown) for (k, v), shown in zip(written.items(), initial)}  # noqa: B905
        made = Rows(prefix, place, entries, self._slots(prefix, entries), partial(self._form, kind))
        self.all.append(made)
        return made

    def _slots(self, prefix: str, keys: Iterable[str]) -> list[Slot]:
        """Work out a list's rows from the layout and what was posted. A new list ends in a blank
        row.
        """
        slots = list(self.layout[prefix]) if prefix in self.layout else arranged([], list(keys))
        known, posted = next_number(slots), self.posted or {}
        sent = str(posted.get(f"{prefix}-TOTAL_FORMS", ""))[:6]
        total = int(sent) if sent.isdecimal() else known + (prefix not in self.layout)
        slots += map(Slot, range(known, min(total, known + MAX_ROWS)))
        if (button := _ROW_BUTTON.fullmatch(posted.get("row", ""))) and button[2] == prefix:
            slots = after_button(slots, button[1], int(button[3]))
        return slots

    @property
    def lists(self) -> list[Rows]:
        return [made for made in self.all if isinstance(made, Rows)]

    @property
    def each_form(self) -> list[forms.Form]:
        return [form for made in self.all for form in getattr(made, "forms", [made])]

    def is_valid(self) -> bool:
        for rows in self.lists:
            if key_field := _KEY_FIELDS.get(rows.prefix):
                rows.require_distinct(key_field)
        return all(form.is_valid() for form in self.each_form)

    def new_text(self) -> str:
        """The text with the changes that are valid."""
        self.is_valid()
        return policy_file.with_values(self.text, values_of(self.data | self.written()))

    def shown_layout(self) -> Layout:
        return {rows.prefix: [row.slot for row in rows] for rows in self.lists}

    def new_layout(self) -> Layout:
        """Which entry of `new_text` each row stands for."""
        layout = {}
        for rows in self.lists:
            entries = rows.written()
            if key_field := _KEY_FIELDS.get(rows.prefix):
                names = [entry[key_field] for entry in entries.values()]
            else:
                names = list(keyed(rows.place, list(entries.values())))
            keys = dict(zip(entries, names, strict=True))
            layout[rows.prefix] = [slot._replace(key=keys.get(slot.number)) for slot, _ in rows]
        return layout

    def _every_field(self) -> dict[str, forms.BoundField]:
        removed = [row.form for rows in self.lists for row in rows if row.slot.is_removed]
        return {field.html_name: field for form in self.each_form + removed for field in form}

    def saved_as(self, text: str) -> Self:
        """A sheet for the newly saved text, with the fields still as the person typed them."""
        typed = {name: field.data for name, field in self._every_field().items()}
        return type(self)(text, typed, self.new_layout())

    def moved_to(self, text: str) -> Self:
        """A sheet that shows other people's changes, with the remaining fields as they were typed.

        If that would overwrite a field that has a mistake, and so is unsaved, this sheet is
        returned unchanged.
        """
        if text == self.text:
            return self
        self.is_valid()
        old, slots = self._every_field(), self.shown_layout()
        lists = type(self)(text).lists
        layout = {rows.prefix: arranged(slots[rows.prefix], list(rows.entries)) for rows in lists}
        new = type(self)(text, None, layout)._every_field()
        steady = {n for n, field in old.items() if n in new and new[n].initial == field.initial}
        faulty = [form for form in self.each_form if form.errors]
        unsaved = {form.add_prefix(name) for form in faulty for name in form.changed_data}
        if unsaved - steady:
            return self
        values = {name: old[name].data if name in steady else f.value() for name, f in new.items()}
        return type(self)(text, values, layout)


def _dumped(part: Any) -> Data:
    return dict(part.model_dump(mode="json"))


class FilterSheet(Sheet):
    def build(self, policy: Policy) -> None:
        rules = policy.noise_filter
        self.rules = self.form(parts.FilterForm, "filter", _dumped(rules))
        self.mutes = self.rows(parts.MuteForm, "mute", map(_dumped, rules.mute))
        self.keep = self.form(parts.KeepForm, "keep", _dumped(rules.always_keep))

    def written(self) -> Data:
        rules = with_changes(self.at("filter") or {}, self.rules)
        rules["mute"] = list(self.mutes.written().values())
        if self.keep.has_changed():
            kept = self.at("keep")
            rules["always_keep"] = with_changes(
                self.keep.initial if kept is None else kept, self.keep
            )
        return {"noise_filter": rules}


class ModesSheet(Sheet):
    def build(self, policy: Policy) -> None:
        modes = (
            mode.model_dump(mode="json", exclude_unset=True) | {"name": name}
            for name, mode in policy.modes.items()
        )
        self.default = self.form(parts.DefaultModeForm, "d", {"default_mode": policy.default_mode})
        self.modes = self.rows(parts.ModeForm, "mode", modes)

    def is_valid(self) -> bool:
        is_valid, form = super().is_valid(), self.default
        known = {"", *STARTERS, *(mode["name"] for mode in self.modes.written().values())}
        if form.has_changed() and form.cleaned_data.get("default_mode", "") not in known:
            form.add_error("default_mode", parts.NO_SUCH_MODE)
        return is_valid and form.is_valid()

    def written(self) -> Data:
        modes = {
            mode["name"]: {key: value for key, value in mode.items() if key != "name"}
            for mode in self.modes.written().values()
        }
        default = with_changes(self.data, self.default).get("default_mode")
        return {"default_mode": default, "modes": modes}


class PromptsSheet(Sheet):
    def build(self, policy: Policy) -> None:
        prompts = policy.prompts
        by_category = ({"category": k, "prompt": v} for k, v in prompts.categories.items())
        self.general = self.form(parts.PromptsForm, "prompts", _dumped(prompts))
        self.categories = self.rows(parts.CategoryPromptForm, "category", by_category)
        self.paths = self.rows(parts.PathPromptForm, "path", map(_dumped, prompts.paths))

    def written(self) -> Data:
        categories = {
            r["category"]: r.get("prompt", "") for r in self.categories.written().values()
        }
        more = {"categories": categories, "paths": list(self.paths.written().values())}
        return {"prompts": with_changes(self.at("prompts") or {}, self.general) | more}


class YamlSheet(Sheet):
    """The tab that edits the whole file as text.

    Unlike the other tabs, it can hold invalid YAML.
    """

    def _read(self) -> None:
        self.yaml = parts.YamlForm(self.posted, prefix="yaml", initial={"text": self.text})
        self.all.append(self.yaml)

    def new_text(self) -> str:
        self.is_valid()
        return policy_file.tidy(self.yaml.cleaned_data.get("text", self.text))


SHEETS = {"filter": FilterSheet, "modes": ModesSheet, "prompts": PromptsSheet, "yaml": YamlSheet}
