"""What the knowledge base adds to the pages of the reviews app."""

from typing import Any

from django import template

from knowledge.meaning.status import status
from knowledge.services.decisions import wrongly_silenced
from knowledge.similarity.findings import similar_findings, similar_in_its_repository
from reviews.models import Finding, Repository

register = template.Library()
register.simple_tag(status, name="meaning_status")
register.simple_tag(similar_in_its_repository)


@register.inclusion_tag("knowledge/related.html", takes_context=True)
def related_knowledge(context: template.Context, finding: Finding) -> dict[Any, Any]:
    return context.flatten() | {"similar": similar_findings(finding), "own": finding}


@register.inclusion_tag("knowledge/decisions/silenced.html")
def silenced_decisions(repo: Repository | str | None) -> dict[str, Any]:
    return {"decisions": wrongly_silenced(str(repo or ""))}
