"""Template tags that show moderation's warnings and actions on other pages."""

from typing import Any

from django import template

from reviews.models import Finding, Repository
from reviews.moderation.costs import flags
from reviews.moderation.counting import FOLDED

register = template.Library()
SHOWN = 3


@register.inclusion_tag("reviews/moderation/flags.html", takes_context=True)
def costly_rules(context: template.Context) -> dict[str, Any]:
    """Show moderation's warnings about rules, for the selected repositories."""
    scope, repos = context["scope"], Repository.objects.all()
    found = flags(repos.filter(name=scope.repo) if scope.repo else repos)
    shown = found if len({flag.repo for flag in found}) == 1 else found[:SHOWN]
    return {"scope": scope, "flags": shown, "others": len(found) - len(shown)}


@register.inclusion_tag("reviews/moderation/finding.html", takes_context=True)
def why_held_back(context: template.Context, finding: Finding) -> dict[str, Any]:
    page = {name: context[name] for name in ("scope", "may", "here")}
    is_folded = finding.suppressed_reason.startswith(FOLDED)
    return page | {"finding": finding, "acts": finding.acts.all(), "is_folded": is_folded}
