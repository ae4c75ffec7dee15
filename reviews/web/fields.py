"""Form fields that several pages use."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from reviews.domain.findings.taxonomy import Category, Severity
from reviews.web.labels import LABELS

CATEGORIES = [(name.value, LABELS[name][0]) for name in Category]
SEVERITIES = [(name.value, LABELS[name][0]) for name in Severity if name != Severity.UNKNOWN]


class Lines(forms.CharField):
    """A list, one item to a line."""

    widget = forms.Textarea(attrs={"rows": 2, "spellcheck": "false"})
    stored: Sequence[Any] = ()
    """Items that stay exactly as they are, spaces included, while their lines are untouched."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        super().clean(value)
        stored = {_lines(item): item for item in self.stored}
        sizes = sorted({len(lines) for lines in stored if lines}, reverse=True)
        lines, items, at = _lines(value), [], 0
        while at < len(lines):
            size = next((n for n in sizes if lines[at : at + n] in stored), 1)
            items.append(stored.get(lines[at : at + size], lines[at].strip()))
            at += size
        return items

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(self.prepare_value(initial)) != _lines(data)


def _lines(text: Any) -> tuple[str, ...]:
    return tuple(line for line in str("" if text is None else text).splitlines() if line.strip())


class Prose(forms.CharField):
    """A text area that disregards the line endings that browsers add."""

    def clean(self, value: Any) -> Any:
        return super().clean(value).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(initial or "").strip().splitlines() != str(data or "").strip().splitlines()


def line(label: Any, help_text: Any = "", required: bool = False) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=required, max_length=200)


def prose(label: Any, help_text: Any = "", rows: int = 2, required: bool = False) -> Prose:
    widget = forms.Textarea(attrs={"rows": rows, "class": "words"})
    return Prose(label=label, help_text=help_text, required=required, widget=widget)


def choice(label: Any, choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", _("not set")), *choices], required=False)


def secret_field(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)
