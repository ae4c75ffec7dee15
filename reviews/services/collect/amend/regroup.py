"""Work out again which occurrences are one finding, after some came or went.

An upload shapes other uploads' findings too: its wording and code can tie two claims together, or
hold them apart. So the findings near it are matched again, run by run, in the order of arrival.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby

from django.db.models import Min

from reviews.domain.findings.identity import CODE_KEY, MESSAGE_KEY, Known, Sighting, match, short_id
from reviews.domain.findings.records import Claim
from reviews.models import FindingKey, Occurrence, Run
from reviews.models.bulk import chunks, insert
from reviews.services.collect.anchor import GitView, Place
from reviews.services.collect.matching import fresh_ids, keys_to_remember, sighting_of


@dataclass(eq=False)
class Group:
    """The occurrences of one finding, in the order of arrival."""

    message_key: str
    id: str = ""
    occurrences: list[Occurrence] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    latest: tuple[str, int] = ("", 0)
    """The rank and line of the occurrence that describes it."""


def near(finding_ids: Iterable[str]) -> set[str]:
    """These findings, and all that a chain of shared keys leads to."""
    reached: set[str] = set()
    edge = set(finding_ids)
    while edge:
        reached |= edge
        sharing: set[str] = set()
        for ids in chunks(edge):
            keys = FindingKey.objects.filter(finding_id__in=ids).values("key")
            sharing.update(
                FindingKey.objects.filter(key__in=keys).values_list("finding", flat=True)
            )
        edge = sharing - reached
    return reached


def regroup(git: GitView, finding_ids: Collection[str]) -> list[Group]:
    """Group these findings' occurrences as if nothing else had ever been known. Writes nothing."""
    groups: dict[str, Group] = {}
    holders: dict[str, set[str]] = defaultdict(set)
    for run, occurrences in groupby(_in_arrival_order(finding_ids), lambda row: row.run):
        claims = [(row, Claim.model_validate(row.claim)) for row in occurrences]
        claims.sort(key=lambda pair: (pair[1].line_start or 0, pair[0].key))
        sightings = [sighting_of(run, git, c, Place(row.path, row.code)) for row, c in claims]
        paired = match(sightings, _known(sightings, groups, holders))
        for index, ((row, claim), sighting) in enumerate(zip(claims, sightings, strict=True)):
            key = sighting.keys.message
            # Matching breaks ties by id, so a group goes by the id that it would have been given.
            slots = (short_id(key, slot) for slot in count(len(holders[key])))
            label = paired.get(index) or next(id for id in slots if id not in groups)
            group = groups.setdefault(label, Group(key))
            group.occurrences.append(row)
            group.latest = max(group.latest, (row.rank, sighting.line))
            for held in keys_to_remember(sighting, claim.path, row.path):
                group.keys.add(held)
                holders[held].add(label)
    return list(groups.values())


def _in_arrival_order(finding_ids: Collection[str]) -> list[Occurrence]:
    rows = [
        row for ids in chunks(finding_ids) for row in Occurrence.objects.filter(finding_id__in=ids)
    ]
    runs: dict[str, Run] = {}
    arrival: dict[str, list[int]] = {}
    for ids in chunks({row.run_id for row in rows}):
        stored = Run.objects.filter(id__in=ids)
        runs |= stored.select_related("repo").defer("summary", "warnings").in_bulk()
        links = Run.artifacts.through.objects.filter(run_id__in=ids).values_list("run_id")
        arrival |= {id: order for id, *order in links.annotate(Min("artifact_id"), Min("id"))}
    for row in rows:
        row.run = runs[row.run_id]
    return sorted(rows, key=lambda row: arrival[row.run_id])


def _known(
    sightings: Sequence[Sighting], groups: Mapping[str, Group], holders: Mapping[str, set[str]]
) -> list[Known]:
    keys = {key for s in sightings for named in s.by_name for key in named.strongest_first}
    labels = {label for key in keys for label in holders.get(key, ())}
    return [Known(id, groups[id].latest[1], frozenset(groups[id].keys)) for id in labels]


def name(
    groups: Sequence[Group], old: Collection[str], former: Mapping[int, Sequence[str]]
) -> None:
    """Give each group an id, an `old` one wherever it can, so that verdicts and links stay.

    `former` has, for each occurrence that was read again, the findings that it used to belong to.
    """
    taken: set[str] = set()
    now = {row.pk: [row.finding_id] for group in groups for row in group.occurrences}
    staying = {pk: ids for pk, ids in now.items() if ids[0] in old}
    for offered in staying, former, now:
        for group in (group for group in groups if not group.id):
            ids = (id for row in group.occurrences for id in offered.get(row.pk, ()))
            group.id = next((id for id in ids if id not in taken), "")
            taken.add(group.id)
    unnamed = {number: group.message_key for number, group in enumerate(groups) if not group.id}
    for number, id in fresh_ids(unnamed).items():
        groups[number].id = id


def store(groups: Sequence[Group], finding_ids: Collection[str]) -> None:
    """Replace these findings' keys by the groups', and move each occurrence to its group."""
    for ids in chunks(finding_ids):
        for kind in CODE_KEY, MESSAGE_KEY:
            FindingKey.objects.filter(finding_id__in=ids, key__startswith=kind).delete()
    insert(FindingKey, ({"finding_id": g.id, "key": key} for g in groups for key in g.keys))
    moved = (
        {"run_id": row.run_id, "key": row.key, "claim": row.claim, "finding_id": group.id}
        for group in groups
        for row in group.occurrences
        if row.finding_id != group.id
    )
    insert(Occurrence, moved, replace_on=["run_id", "key"])
