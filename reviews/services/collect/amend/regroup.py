"""Work out again which occurrences are one finding, after some came or went. Writes nothing.

An upload shapes other uploads' findings too: its wording and code can tie two claims together, or
hold them apart. So the findings near it are matched again, run by run, in the order of arrival.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Self

from django.db.models import Min, QuerySet

from reviews.domain.findings.identity import Known, Sighting, match, short_id
from reviews.domain.findings.ranks import run_age_in
from reviews.domain.findings.records import Claim
from reviews.models import FindingKey, Occurrence, Run
from reviews.models.bulk import chunks, rows_with
from reviews.services.collect.anchor import GitView, Place
from reviews.services.collect.matching import Seen, fresh_ids, keys_to_remember, sighting_of


@dataclass(slots=True)
class Made:
    """An occurrence to regroup.

    It is either stored, or was parsed again and has no `seen.before`.
    """

    seen: Seen
    sighting: Sighting
    former: Sequence[str] = ()
    """The findings that it belonged to before it was read again."""

    @classmethod
    def of(
        cls,
        git: GitView,
        run: Run,
        key: str,
        claim: Claim,
        place: Place,
        when: str,
        before: str | None = None,
    ) -> Self:
        sighting = sighting_of(run, git, claim, place)
        keys = tuple(keys_to_remember(sighting, claim.path, place.path))
        return cls(Seen(run, key, claim, place, when, keys, before), sighting)

    @property
    def owners(self) -> Sequence[str]:
        return [self.seen.before] if self.seen.before else self.former


class Arrival(NamedTuple):
    """The occurrences of one run. Runs are ordered by their first file, and their place in it."""

    file: int
    position: int
    made: list[Made]


class _Latest(NamedTuple):
    rank: str
    line: int


_NO_OCCURRENCE = _Latest("", 0)


@dataclass(eq=False, slots=True)
class Group:
    """The occurrences of one finding, in the order of arrival."""

    message_key: str
    id: str = ""
    made: list[Made] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    latest: _Latest = _NO_OCCURRENCE
    """The rank and line of the occurrence that describes it."""


def holders_of(made: Iterable[Made]) -> set[str]:
    """The stored findings that any of these could be taken for."""
    return _holding(_wanted(made))


def _holding(keys: Iterable[str]) -> set[str]:
    return {id for (id,) in rows_with(FindingKey, "key", sorted(keys), "finding_id")}


def _wanted(made: Iterable[Made]) -> set[str]:
    return {key for one in made for keys in one.sighting.by_name for key in keys.strongest_first}


def near(finding_ids: Iterable[str]) -> set[str]:
    """Return these findings, and all that are linked to them by a chain of shared keys."""
    reached: set[str] = set()
    asked: set[str] = set()
    edge = set(finding_ids)
    while edge:
        reached |= edge
        keys = {key for (key,) in rows_with(FindingKey, "finding_id", sorted(edge), "key")} - asked
        asked |= keys
        edge = _holding(keys) - reached
    return reached


def staying(git: GitView, finding_ids: Collection[str], taken: QuerySet[Run]) -> list[Arrival]:
    """These findings' stored occurrences, except those of the `taken` runs."""
    stored = Occurrence.objects.exclude(run__in=taken.values("id"))
    columns = "run", "key", "claim", "path", "code", "rank", "finding"
    runs: dict[str, Run] = {}
    arrivals: dict[str, Arrival] = {}
    for ids in chunks(finding_ids):
        rows = list(stored.filter(finding_id__in=ids).values_list(*columns))
        for some in chunks({run_id for run_id, *_ in rows} - runs.keys()):
            runs |= git.repo.runs.filter(id__in=some).defer("summary", "warnings").in_bulk()
            links = Run.artifacts.through.objects.filter(run_id__in=some).values_list("run_id")
            for id, file, position in links.annotate(Min("artifact_id"), Min("id")):
                arrivals[id] = Arrival(file, position, [])
        for run, key, claim, path, code, rank, id in rows:
            # A preview may meet the hidden runs of an import.
            if run in runs and run in arrivals:
                said, place = Claim.model_validate(claim), Place(path, code)
                arrivals[run].made.append(
                    Made.of(git, runs[run], key, said, place, run_age_in(rank), id)
                )
    return list(arrivals.values())


def regroup(arrivals: Iterable[Arrival]) -> list[Group]:
    """Group these occurrences as if nothing else had ever been known."""
    groups: dict[str, Group] = {}
    holders: dict[str, set[str]] = defaultdict(set)
    for arrival in sorted(arrivals, key=lambda run: (run.file, run.position)):
        made = sorted(arrival.made, key=lambda one: (one.sighting.line, one.seen.key))
        paired = match([one.sighting for one in made], _known(made, groups, holders))
        for index, one in enumerate(made):
            key = one.sighting.keys.message
            # Matching breaks ties by id, so a group goes by the id that it would have been given.
            slots = (short_id(key, slot) for slot in count(len(holders[key])))
            label = paired.get(index) or next(id for id in slots if id not in groups)
            group = groups.setdefault(label, Group(key))
            group.made.append(one)
            group.latest = max(group.latest, _Latest(one.seen.rank, one.sighting.line))
            for held in one.seen.keys:
                group.keys.add(held)
                holders[held].add(label)
    return list(groups.values())


def _known(
    made: Sequence[Made], groups: Mapping[str, Group], holders: Mapping[str, set[str]]
) -> list[Known]:
    labels = {label for key in _wanted(made) for label in holders.get(key, ())}
    return [Known(id, groups[id].latest.line, frozenset(groups[id].keys)) for id in labels]


def name(groups: Sequence[Group]) -> None:
    """Give each group an id, an old one wherever it can, so that verdicts and links stay."""
    taken: set[str] = set()
    for is_stored in True, False:
        for group in (group for group in groups if not group.id):
            offering = (one for one in group.made if bool(one.seen.before) == is_stored)
            group.id = next((id for one in offering for id in one.owners if id not in taken), "")
            taken.add(group.id)
    unnamed = {number: group.message_key for number, group in enumerate(groups) if not group.id}
    for number, id in fresh_ids(unnamed).items():
        groups[number].id = id


def clusters(groups: Sequence[Group]) -> list[list[Group]]:
    """Cluster the groups that exchange occurrences, since they must be written together."""
    sharing: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        for id in owners_of(group):
            sharing[id].append(group)
    found: list[list[Group]] = []
    placed: set[Group] = set()
    for first in (group for group in groups if group not in placed):
        placed.add(first)
        found.append(cluster := [first])
        for group in cluster:
            for id in owners_of(group):
                more = [other for other in sharing.pop(id, ()) if other not in placed]
                cluster += more
                placed.update(more)
    return found


def owners_of(group: Group) -> set[str]:
    """The stored findings that its occurrences come from."""
    return {id for one in group.made for id in one.owners}
