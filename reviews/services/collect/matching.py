"""Tie runs' claims to findings, by the rules of `domain.findings.identity`. Writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Min

from reviews.domain.dates import believed
from reviews.domain.findings.identity import Known, Sighting, alias_key, digest, match, short_id
from reviews.domain.findings.ranks import Rank, run_age
from reviews.domain.findings.records import Claim, reviewer_of
from reviews.domain.outcomes.verdicts import Basis, Proof
from reviews.models import Finding, FindingKey, Occurrence, Run
from reviews.models.bulk import JsonText, chunks, rows_with
from reviews.services.collect.anchor import GitView, KnownCommit, Place
from reviews.services.collect.runs import Draft
from reviews.services.collect.twins import pinned

REPORT_KEY = "report:"


@dataclass(slots=True)
class Seen:
    """An occurrence of a finding that has been matched, but not written yet."""

    run: Run
    key: str
    claim: Claim
    place: Place
    when: str
    """The age of its run, which its rank starts with; see `domain.findings.ranks`."""
    keys: tuple[str, ...]
    """The identity keys by which its finding will be recognised."""
    before: str | None
    """The finding that it belongs to now, if it is stored already."""

    @property
    def rank(self) -> str:
        return Rank(
            when=self.when,
            is_present=not self.claim.absent,
            has_code=bool(self.claim.code),
            severity=self.claim.severity.rank,
            line=self.claim.line_start or 0,
            claim_key=self.key,
            run_id=self.run.id,
        ).as_text()

    def row(self, finding_id: str) -> dict[str, object]:
        return {
            "run_id": self.run.id,
            "key": self.key,
            "finding_id": finding_id,
            "claim": JsonText(self.claim.model_dump_json(exclude_defaults=True)),
            "rank": self.rank,
            "suppressed": self.claim.suppressed,
            "absent": self.claim.absent,
            "path": self.place.path,
            "code": self.place.code,
        }


class Matching:
    """Assigns the claims of runs to stored or new findings, in memory.

    It takes one run at a time, and matches each as if the earlier ones had been stored.
    """

    def __init__(self, git: GitView) -> None:
        self.git = git
        self.seen: dict[str, list[Seen]] = {}
        """The occurrences of each finding."""
        self.fresh: set[str] = set()
        """The findings that are new."""
        self.wanted: set[str] = set()
        """The keys that were looked up."""
        self.stored: dict[str, Known] = {}
        """The stored findings that have one of those keys."""
        self._ranks: dict[str, str] = {}
        self._known: dict[str, Known] = {}
        self._holders: dict[str, list[str]] = defaultdict(list)
        self._last_run: list[str] = []

    def add(self, draft: Draft, received_at: datetime | None) -> None:
        """Match all the run's claims, stored and new. This also updates its commit and date."""
        self._learn_from_last_run()
        run = draft.run
        by_key: dict[str, Claim] = {}
        before: dict[str, str] = {}
        earlier_code: dict[str, str] = {}
        if draft.stored:
            stored = run.occurrences.values_list("key", "claim", "finding_id", "code")
            for key, claim, finding_id, code in stored.iterator():
                by_key[key] = draft.claims.get(key) or Claim.model_validate(claim)
                before[key], earlier_code[key] = finding_id, code
        by_key |= draft.claims
        # Claims with equal keys get their IDs in this order, whatever the report's order.
        keys = sorted(by_key, key=lambda key: (by_key[key].line_start or 0, key))
        claims = [by_key[key] for key in keys]

        commit = note_commit(draft, self.git, received_at)
        places = self.git.places(claims, commit.sha if commit else "")
        # Code that git once supplied stays, though a rewritten branch may have taken it away.
        places = [
            place if place.code else Place(place.path, earlier_code.get(key, ""))
            for key, place in zip(keys, places, strict=True)
        ]
        sightings = [
            sighting_of(run, self.git, claim, place, before.get(key))
            for key, claim, place in zip(keys, claims, places, strict=True)
        ]
        self._last_run = self._finding_ids(run, keys, sightings)
        when = when_of(run, commit)
        for id, key, claim, place, sighting in zip(
            self._last_run, keys, claims, places, sightings, strict=True
        ):
            remembered = tuple(keys_to_remember(sighting, claim.path, place.path))
            seen = Seen(run, key, claim, place, when, remembered, before.get(key))
            self.seen.setdefault(id, []).append(seen)

    def forget_lookups(self) -> None:
        """Free the memory that only a further run would need."""
        self._ranks, self._known, self._last_run = {}, {}, []
        self._holders.clear()

    def _finding_ids(
        self, run: Run, claim_keys: Sequence[str], sightings: list[Sighting]
    ) -> list[str]:
        wanted = {key for s in sightings for keys in s.by_name for key in keys.strongest_first}
        self._look_up(wanted - self.wanted)
        ids = {id for key in wanted for id in self._holders.get(key, ())}
        known = [self._known[id] for id in ids]
        for index, id in pinned(run.id, claim_keys, known).items():
            own = sightings[index].finding_id
            sightings[index] = replace(sightings[index], finding_id=own or id)
        paired = match(sightings, known)
        taken = set(paired.values())
        left = {
            index: sighting.finding_id
            for index, sighting in enumerate(sightings)
            if sighting.finding_id and index not in paired and sighting.finding_id not in taken
        }
        shared = _seen_outside(run, left.values())
        paired |= {i: own for i, own in left.items() if own not in shared and own not in self.seen}
        new = {i: s.keys.message for i, s in enumerate(sightings) if i not in paired}
        slots = Counter(key for finding in known for key in finding.keys) if new else None
        fresh = fresh_ids(new, slots, self.fresh)
        self.fresh.update(fresh.values())
        return [paired.get(index) or fresh[index] for index in range(len(sightings))]

    def _look_up(self, keys: set[str]) -> None:
        self.wanted |= keys
        ids = {id for (id,) in rows_with(FindingKey, "key", sorted(keys), "finding_id")}
        for some in chunks(sorted(ids - self.stored.keys())):
            held = defaultdict(list)
            for id, key in rows_with(FindingKey, "finding_id", some, "finding_id", "key"):
                held[id].append(key)
            for id, line, rank in rows_with(Finding, "id", some, "id", "line_start", "rank"):
                self.stored[id] = self._learn(id, line, rank or "", held[id])

    def _learn_from_last_run(self) -> None:
        for id in self._last_run:
            last = self.seen[id][-1]
            self._learn(id, last.claim.line_start, last.rank, last.keys)

    def _learn(self, id: str, line: int | None, rank: str, keys: Iterable[str]) -> Known:
        old = self._known.get(id) or Known(id, 0, frozenset())
        if rank >= self._ranks.get(id, ""):
            self._ranks[id] = rank
        else:
            line = old.line
        for key in (added := frozenset(keys) - old.keys):
            self._holders[key].append(id)
        self._known[id] = Known(id, line or 0, old.keys | added)
        return self._known[id]


def sighting_of(
    run: Run, git: GitView, claim: Claim, place: Place, finding_id: str | None = None
) -> Sighting:
    return Sighting.of(
        claim.model_copy(update={"reviewer": reviewer_of(claim, run), **place._asdict()}),
        run.repo.name,
        run.pull_request,
        [*git.renames.names(place.path), claim.path],
        finding_id,
    )


def note_commit(draft: Draft, git: GitView, received_at: datetime | None) -> KnownCommit | None:
    run, commit = draft.run, git.commit(draft.run.commit)
    if commit:
        run.commit, run.commit_at = commit.sha, commit.at
    # An undated report about a commit is as old as that commit, however late it arrives.
    stated = run.started_at or (commit.at if commit else run.seen_at)
    earlier = run.artifacts.aggregate(first=Min("received_at"))["first"] if draft.stored else None
    run.seen_at = believed(stated, min(filter(None, [earlier, received_at]), default=stated))
    return commit


def when_of(run: Run, commit: KnownCommit | None) -> str:
    moment = run.seen_at.timestamp() if run.started_at or run.commit_at else 0
    return run_age(int(moment), commit.order if commit else 0)


def _seen_outside(run: Run, finding_ids: Iterable[str]) -> set[str]:
    elsewhere = Occurrence.objects.exclude(run=run).values_list("finding", flat=True).distinct()
    return {id for ids in chunks(finding_ids) for id in elsewhere.filter(finding_id__in=ids)}


def fresh_ids(
    needed: dict[int, str], slots: Counter[str] | None = None, planned: Container[str] = ()
) -> dict[int, str]:
    """Choose unused IDs for new findings.

    An ID is a hash of a counter and the message key, which is the same with or without git.
    """
    fresh: dict[int, str] = {}
    slots = slots or Counter()
    while needed:
        for index, key in needed.items():
            fresh[index] = short_id(key, slots[key])
            slots[key] += 1
        aliases = {alias_key(id): id for id in sorted(fresh[index] for index in needed)}
        used = {id for (id,) in rows_with(Finding, "id", aliases.values(), "id")}
        used.update(aliases[key] for (key,) in rows_with(FindingKey, "key", aliases, "key"))
        needed = {
            index: key
            for index, key in needed.items()
            if fresh[index] in used or fresh[index] in planned
        }
    return fresh


def keys_to_remember(sighting: Sighting, stated_path: str, path: str) -> list[str]:
    """The keys to store for a finding.

    They cover the file's path in git, and the absolute path that a report may use again.
    """
    named = [sighting.keys] if stated_path == path else [sighting.keys, sighting.by_name[-1]]
    return [key for keys in named for key in keys.strongest_first]


def statements_of(run: Run, claim: Claim) -> list[Proof]:
    return [
        Proof(
            key=REPORT_KEY + digest(said.outcome, said.text, said.author),
            basis=Basis.STATEMENT,
            outcome=said.outcome,
            event_at=run.seen_at,
            actor=said.author,
            reason=said.text,
        )
        for said in claim.statements
    ]
