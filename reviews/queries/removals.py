"""Count the manual verdicts and links that would be lost by deleting some findings."""

from django.db.models import QuerySet

from reviews.domain.outcomes.verdicts import Basis
from reviews.models import Evidence, Finding, FindingKey, Occurrence, SpotPick

_OWN_PARTS = Evidence, FindingKey, Occurrence, SpotPick


def manual_verdicts_of(findings: QuerySet[Finding]) -> int:
    return findings.filter(basis=Basis.MANUAL).count()


def links_of(findings: QuerySet[Finding]) -> int:
    """Count these findings' links to tickets, errors, decisions, patterns and any other record."""
    return sum(
        findings.filter(**{f"{relation.name}__isnull": False}).count()
        for relation in Finding._meta.related_objects
        if relation.related_model not in _OWN_PARTS
    )
