"""Template tags that show the reviewers' config files that were found in a repository."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.core.paginator import Paginator

from reviews.adoption.found import Found, found_in
from reviews.adoption.states import Changes
from reviews.models import Repository
from reviews.queries.policy.versions import Standing

register = template.Library()
LATEST_CHANGES = 10


@register.simple_tag
def files_found(repo: Repository | None) -> Found | None:
    return next(iter(found_in([repo] if repo else [])), None)


@register.filter
def with_offers(rows: Iterable[Standing]) -> list[tuple[Standing, Found | None]]:
    """Pair each row of the Policies list with its open offer to import those files, if any."""
    offers = {one.repo.pk: one for one in found_in(row.repo for row in rows) if one.is_open}
    return [(row, offers.get(row.repo.pk)) for row in rows]


@register.simple_tag
def latest_config_changes(repo: Repository) -> Any:
    states: Any = Changes(repo)
    return Paginator(states, LATEST_CHANGES).page(1)
