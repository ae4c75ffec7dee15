"""Draw the fields of one entry of a list, as `parts/field_grid.html` does but without templates.

Django runs a template for each widget, attribute list and option, which takes seconds for the 500
entries that a list may have. A test keeps the two outputs equal.
"""

from functools import lru_cache
from html import escape
from typing import Any

from django import forms
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language


def entry_fields(form: forms.Form) -> SafeString:
    """Render a form of text boxes, checkboxes and drop-down lists, with no help texts."""
    errors = form.non_field_errors() if form.errors else ""
    return mark_safe(
        f'<div id="errors-{escape(form.prefix or "")}">{errors}</div>\n'
        f'<div class="form-row">{"".join(map(_field, form))}</div>'
    )


def _field(field: forms.BoundField) -> str:
    is_whole, name = field.field.widget.attrs.get("class") == "words", escape(field.html_name)
    has_errors = field.name in field.form.errors
    label, control = escape(str(field.label)), field if has_errors else _control(field, name)
    if isinstance(field.field.widget, forms.CheckboxInput):
        labelled = f'<label class="choice">{control} {label}</label>'
    else:
        labelled = f'<label for="id_{name}">{label}</label>\n{control}'
    return (
        f'<div class="field{" whole" * is_whole}">\n{labelled}\n'
        f'<div id="errors-{name}">{field.errors if has_errors else ""}</div></div>\n'
    )


def _control(field: forms.BoundField, name: str) -> str:
    widget: Any = field.field.widget
    value = field.value()
    text = "" if value is None else escape(str(value))
    rest = "".join(f' {key}="{escape(str(given))}"' for key, given in widget.attrs.items())
    rest += f' id="id_{name}"'
    if isinstance(widget, forms.Select):
        kind: Any = type(field.form)
        options = _options(kind, field.name, get_language())
        options = options.replace(f'<option value="{text}">', f'<option value="{text}" selected>')
        return f'<select name="{name}"{rest}>{options}</select>'
    if isinstance(widget, forms.Textarea):
        return f'<textarea name="{name}"{rest}>\n{text}</textarea>'
    if isinstance(widget, forms.CheckboxInput):
        return f'<input type="checkbox" name="{name}"{rest}{" checked" * bool(value)}>'
    shown = text and f' value="{text}"'
    return f'<input type="{widget.input_type}" name="{name}"{shown}{rest}>'


@lru_cache(maxsize=64)
def _options(kind: type[forms.Form], name: str, language: str) -> str:
    widget: Any = kind.base_fields[name].widget
    return "".join(
        f'<option value="{escape(value)}">{escape(str(label))}</option>'
        for value, label in widget.choices
    )
