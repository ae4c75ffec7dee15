"""Keep occurrences with the right finding during a rebuild, when findings share a key.

Such findings are called twins. Their keys cannot tell them apart, so the assignment is noted first.
"""

from collections.abc import Iterable

from django.db.models import Count

from reviews.domain.findings.identity import Known, digest
from reviews.models import FindingKey, Occurrence, Repository
from reviews.models.bulk import insert
from reviews.services.batches import delete_in_batches, in_batches

_PIN = "o:"


def pin_occurrences(repo: Repository) -> None:
    """Before the runs are deleted, note which of the twins each occurrence belongs to."""
    keys = FindingKey.objects.filter(finding__repo=repo)
    shared = keys.values("key").annotate(holders=Count("finding")).filter(holders__gt=1)
    twins = keys.filter(key__in=shared.values("key")).values("finding")
    rows = Occurrence.objects.filter(finding__in=twins).values_list("finding", "run", "key")
    pins = [{"finding_id": id, "key": _pin(run, key)} for id, run, key in rows]
    in_batches(pins, lambda some: insert(FindingKey, some))


def unpin_occurrences(repo: Repository) -> None:
    delete_in_batches(FindingKey.objects.filter(finding__repo=repo, key__startswith=_PIN))


def pinned(run_id: str, keys: Iterable[str], known: Iterable[Known]) -> dict[int, str]:
    """The finding that each of a run's occurrences was pinned to, by its position in `keys`."""
    pins = {key: finding.id for finding in known for key in finding.keys if key.startswith(_PIN)}
    wanted = enumerate(_pin(run_id, key) for key in keys) if pins else ()
    return {index: pins[pin] for index, pin in wanted if pin in pins}


def _pin(run_id: str, key: str) -> str:
    return _PIN + digest(run_id, key)
