"""Template tags for what surrounds every page."""

from django import template

from reviews.models import Repository
from reviews.web.context import Abilities, Scope

register = template.Library()


@register.simple_tag
def scope_of(scope: Scope, repo: object) -> Scope:
    """Return the scope, narrowed to the page's own repository whatever the URL says."""
    return scope.narrowed(repo.name) if isinstance(repo, Repository) else scope


@register.filter
def maintains(may: Abilities, repo_id: int) -> bool:
    """Whether the person maintains this repository, for a control in a list of several."""
    return may.maintained is None or repo_id in may.maintained


@register.simple_tag
def abilities_in(scope: Scope) -> Abilities:
    return scope.abilities
