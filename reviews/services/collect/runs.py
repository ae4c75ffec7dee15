"""Collect a file's runs, joining each with a stored run that another file also describes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self

from reviews.domain.findings.identity import digest, short_id
from reviews.domain.findings.records import Claim, Event, RunRecord, RunStatus
from reviews.domain.limits import MAX_NUMBER
from reviews.models import Artifact, Run, Subject, TraceEvent
from reviews.models.bulk import chunks, insert
from reviews.services.changes import announce
from reviews.services.collect.alike import RunIndex, maybe_alike, stored_alike

_FILLED_IF_BLANK = (
    "key parent_key reviewer model summary warnings branch pull_request started_at "
    "duration_ms mode policy_version changed_lines"
)


@dataclass(slots=True)
class Draft:
    """A run that is not written yet, together with what a file adds to it."""

    run: Run
    stored: dict[str, Any] | None = None
    """Its row as it was read. None for a new run."""
    claims: dict[str, Claim] = field(default_factory=dict)
    """The claims, under keys that are the same in every file about this run."""
    events: list[Event] = field(default_factory=list)

    @classmethod
    def of_stored(cls, run: Run) -> Self:
        return cls(run, row_of(run))

    def changes(self) -> dict[str, Any]:
        """The columns that differ from the stored row. A sync may have set others meanwhile."""
        stored = self.stored or {}
        return {name: now for name, now in row_of(self.run).items() if now != stored.get(name)}

    def event_rows(self) -> Iterator[dict[str, Any]]:
        first = self.run.events.count() if self.events and self.stored else 0
        for position, event in enumerate(self.events, first):
            yield event.model_dump() | {"run_id": self.run.id, "position": position}


def row_of(run: Run) -> dict[str, Any]:
    return {column.attname: getattr(run, column.attname) for column in Run._meta.concrete_fields}


def gather(artifact: Artifact, records: Iterable[tuple[int, RunRecord]]) -> list[Draft]:
    """The runs that these records describe, each given with its position. Writes nothing."""
    gathering = Gathering(artifact)
    for some in chunks(records, 200):
        gathering.add(some)
    return list(gathering.drafts.values())


class Gathering:
    """Collects run records into drafts, and joins the records that describe the same run."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact, self.stored = artifact, artifact.repo.runs.all()
        self.drafts: dict[str, Draft] = {}
        self.named: dict[str, Run] = {}
        self.index = RunIndex()

    def add(self, records: Sequence[tuple[int, RunRecord]]) -> None:
        claims = [_keyed(record.claims) for _, record in records]
        described = [
            _described(self.artifact, record, position, keyed)
            for (position, record), keyed in zip(records, claims, strict=True)
        ]
        ids, keys = [run.id for run in described], [run.key for run in described if run.key]
        # A run has its own id already if an import of this file was stopped halfway.
        found = [*self.stored.filter(id__in=ids), *self.stored.filter(key__in=keys)]
        by_id, by_key = {run.id: run for run in found}, {run.key: run for run in found if run.key}
        signed = maybe_alike(self.stored, described)
        signatures = set(signed.values_list("signature", flat=True).distinct())
        for given, keyed, (_, record) in zip(described, claims, records, strict=True):
            named = self.named.get(given.key) or by_key.get(given.key) or by_id.get(given.id)
            draft = self._join(named or self._oldest_alike(given, signatures), given)
            draft.claims.update(keyed)
            draft.events += record.events

    def _oldest_alike(self, given: Run, stored_signatures: set[str]) -> Run | None:
        alike = list(self.index.alike(given))
        if given.signature in stored_signatures:
            stored = stored_alike(self.stored, given)
            alike += islice((run for run in stored if run.id not in self.drafts), 1)
        return min(alike, key=lambda run: (run.seen_at, run.id), default=None)

    def _join(self, same: Run | None, given: Run) -> Draft:
        if same is None:
            draft = Draft(given)
        else:
            if same.id in self.drafts:
                draft = self.drafts[same.id]
                self.index.remove(draft.run)
            else:
                draft = Draft.of_stored(same)
            _merge(draft.run, given)
        self.drafts[draft.run.id] = draft
        self.index.add(draft.run)
        if draft.run.key:
            self.named[draft.run.key] = draft.run
        return draft


def store_run(artifact: Artifact, record: RunRecord, position: int) -> tuple[Run, dict[str, Claim]]:
    """Store one run without its findings. Gives it, with the claims to pass to `identify`."""
    [draft] = gather(artifact, [(position, record)])
    draft.run.save()
    draft.run.artifacts.add(artifact)
    insert(TraceEvent, draft.event_rows())
    announce(draft.run.repo_id, Subject.RUN, [draft.run.id])
    return draft.run, draft.claims


def _keyed(claims: tuple[Claim, ...]) -> dict[str, Claim]:
    seen: Counter[str] = Counter()
    keyed = {}
    for claim in claims:
        about = claim.reviewer, claim.path, claim.line_start, claim.line_end, claim.rule
        said = digest(*about, claim.message, claim.suppressed, claim.absent, claim.statements)
        seen[said] += 1
        keyed[digest(said, seen[said])] = claim
    return keyed


def _described(
    artifact: Artifact, record: RunRecord, position: int, claims: dict[str, Claim]
) -> Run:
    is_committed = artifact.origin == Artifact.Origin.GIT
    stated = record.commit if is_committed else artifact.commit or record.commit
    tokens = _tokens(record, "tokens_in"), _tokens(record, "tokens_out")
    fields = record.model_dump(exclude={"claims", "events"})
    fields |= {
        "warnings": list(record.warnings),
        "commit": stated or artifact.commit,
        "commit_stated": bool(stated),
        "branch": artifact.branch or record.branch,
        "pull_request": artifact.pull_request or record.pull_request,
        "reviewer": artifact.reviewer or record.reviewer,
        "tokens_in": tokens[0],
        "tokens_out": tokens[1],
        "seen_at": record.started_at or artifact.committed_at or artifact.received_at,
    }
    outcome = [] if claims else [record.status]
    signature = digest(record.tool, *outcome, *sorted(claims))
    id = short_id(artifact.repo.name, *([record.key] if record.key else [artifact.key, position]))
    return Run(id=id, repo=artifact.repo, signature=signature, **fields)


def _tokens(record: RunRecord, name: str) -> int | None:
    counted = sum(getattr(event, name) or 0 for event in record.events)
    return min(max(counted, getattr(record, name) or 0), MAX_NUMBER) or None


def _merge(run: Run, given: Run) -> None:
    was_dated = run.started_at is not None
    for name in _FILLED_IF_BLANK.split():
        setattr(run, name, getattr(run, name) or getattr(given, name))
    for name in "tokens_in", "tokens_out":
        setattr(run, name, max(getattr(run, name) or 0, getattr(given, name) or 0) or None)
    if (given.commit_stated, len(given.commit)) > (run.commit_stated, len(run.commit)):
        run.commit, run.commit_stated, run.commit_at = given.commit, given.commit_stated, None
    order = list(RunStatus)
    run.status = max(RunStatus(run.status), RunStatus(given.status), key=order.index)
    if not was_dated:
        run.seen_at = given.started_at or min(run.seen_at, given.seen_at)
