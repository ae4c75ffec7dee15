"""Keep queries fast for a person who can see only a small share of all findings."""

from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet, Sum

from reviews.domain.findings.identity import short_id
from reviews.models import Finding, Rollup
from reviews.models.upkeep.rollups import ALL_REPOSITORIES, ALL_TIME
from reviews.scoping import current

# Sorting a row costs about ten times as much as passing over one in an index.
SPARSE = 0.1
SHARE_LASTS_SECONDS = 300


def read_in_bulk(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Return the same rows, with a filter that makes a small scope use the repository index.

    Without it, the database scans all findings in order of time and skips the hidden ones.
    """
    return rows.filter(repo__in=current.visible()) if is_sparse(rows) else rows


def is_sparse(rows: QuerySet[Any]) -> bool:
    """Whether the query is for findings, and the scope can see only a small share of them."""
    repos = current.visible() if rows.model is Finding else None
    return bool(repos and _share_of(repos) < SPARSE)


def _share_of(repos: frozenset[int]) -> float:
    """The repositories' share of all findings. It is cached, since it only picks a query plan."""
    key = f"share:{short_id(*sorted(repos))}"
    if (share := cache.get(key)) is None:
        with current.everything():
            cells = Rollup.objects.filter(topic=Rollup.Topic.SEVERITY, week=ALL_TIME)
            own, whole = (
                cells.filter(scope__in=scopes).aggregate(n=Sum("total"))["n"] or 0
                for scopes in (repos, [ALL_REPOSITORIES])
            )
        cache.set(key, share := own / max(whole, 1), SHARE_LASTS_SECONDS)
    return float(share)
