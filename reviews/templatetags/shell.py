"""Template tags for what surrounds every page."""

from django import template

from reviews.models import Repository
from reviews.web.context import Scope

register = template.Library()


@register.simple_tag
def scope_of(scope: Scope, repo: object) -> Scope:
    """A page about one repository keeps it in view, whatever its address says."""
    return scope.narrowed(repo.name) if isinstance(repo, Repository) else scope
