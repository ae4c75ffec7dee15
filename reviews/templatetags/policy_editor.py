"""What the policy editor's templates ask about a field, a row or a clash."""

from django import template
from django.forms import BoundField

from reviews.domain.policy.merge import Clash
from reviews.web.tuning.editing import Editing
from reviews.web.tuning.entry_fields import entry_fields
from reviews.web.tuning.origins import Origin, Origins, readable
from reviews.web.tuning.rows import Rows, Slot
from reviews.web.tuning.sheets import PLACES

register = template.Library()
register.filter(readable)
register.simple_tag(entry_fields)


@register.simple_tag
def field_origin(origins: Origins | None, field: BoundField) -> Origin | None:
    return origins.of_field((*PLACES[field.form.prefix or ""], field.name)) if origins else None


@register.simple_tag
def row_origin(origins: Origins | None, rows: Rows, slot: Slot) -> Origin | None:
    return origins.at((*rows.place, slot.key)) if origins and slot.key else None


@register.simple_tag
def chosen_side(editing: Editing, clash: Clash) -> str:
    return {True: "ours", False: "theirs", None: ""}[editing.choices.get(clash.id)]
