"""The notice that a page's figures are no longer being updated."""

from typing import Any

from django import template

from reviews.queries.stalled import stalled_in
from reviews.services import jobs

register = template.Library()
SHOWN = 3


@register.inclusion_tag("reviews/connections/stalled.html", takes_context=True)
def stalled_sources(context: template.Context) -> dict[str, Any]:
    """Warn if a selected repository's sync fails, or is overdue with no scheduler running."""
    failing, is_overdue = stalled_in(context["scope"].repo)
    return {
        "failing": failing[:SHOWN],
        "others": len(failing[SHOWN:]),
        "is_unscheduled": is_overdue and not jobs.is_scheduling(),
    }
