"""Ask's panel on the search page."""

from typing import Any

from django import template

from knowledge.asking.pages import panel_for

register = template.Library()


@register.inclusion_tag("knowledge/asking/answer.html", takes_context=True)
def ask_panel(context: template.Context) -> dict[str, Any]:
    return panel_for(context["request"])
