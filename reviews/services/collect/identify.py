"""Tie a run's claims to findings, by the rules of `domain.findings.identity`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Min

from reviews.domain.dates import believed
from reviews.domain.findings.identity import Known, Sighting, alias_key, digest, match, short_id
from reviews.domain.findings.records import Claim, reviewer_of
from reviews.domain.outcomes.verdicts import Basis, Proof
from reviews.domain.progress import Progress, silent
from reviews.gateways.git import objects
from reviews.models import Finding, FindingKey, Occurrence, Repository, Run
from reviews.models.bulk import chunks, insert
from reviews.services.collect.anchor import GitView, KnownCommit, Place
from reviews.services.collect.merge import merge_orphans
from reviews.services.collect.summary import summarise
from reviews.services.collect.twins import pinned
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence

REPORT_KEY = "report:"


def identify(run: Run, git: GitView, added: Mapping[str, Claim]) -> int:
    """Look at all the run's claims, the added ones among them. Returns how many are new."""
    stored = list(run.occurrences.values_list("key", "claim", "finding_id", "path", "code"))
    before = {key: finding_id for key, _, finding_id, _, _ in stored}
    by_key = {key: Claim.model_validate(claim) for key, claim, *_ in stored} | dict(added)
    # Twins get their ids in this order, whatever the order of the report.
    keys = sorted(by_key, key=lambda key: (by_key[key].line_start or 0, key))
    claims = [by_key[key] for key in keys]

    commit = _note_commit(run, git)
    places = git.places(claims, commit.sha if commit else "")
    # Code that git once supplied stays, though a rewritten branch may have taken it away.
    earlier_code = {key: code for key, *_, code in stored}
    places = [
        place._replace(code=place.code or earlier_code.get(key, ""))
        for key, place in zip(keys, places, strict=True)
    ]
    sightings = [
        sighting_of(run, git, claim, place, before.get(key))
        for key, claim, place in zip(keys, claims, places, strict=True)
    ]
    ids, new = _finding_ids(run, keys, sightings)

    rows = (
        {
            "run_id": run.id,
            "key": key,
            "finding_id": finding_id,
            "claim": claim.model_dump(mode="json", exclude_defaults=True),
            "rank": _rank(run, commit, claim, key),
            "suppressed": claim.suppressed,
            "absent": claim.absent,
            **place._asdict(),
        }
        for key, claim, place, finding_id in zip(keys, claims, places, ids, strict=True)
    )
    insert(Occurrence, rows, replace_on=["run_id", "key"])
    _remember_keys(sightings, ids, [claim.path for claim in claims], [p.path for p in places])
    moved = {
        before[key]: now for key, now in zip(keys, ids, strict=True) if before.get(key, now) != now
    }
    summarise(run.repo, {*ids, *moved})
    merge_orphans(run.repo, moved)
    evidence.record(
        {id: statements_of(run, c) for id, c in zip(ids, claims, strict=True) if c.statements}
    )
    return new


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


def revisit(repo: Repository, progress: Progress = silent) -> None:
    """Identify again the runs that git now knows more about."""
    git = GitView(repo)
    if not git.clone:
        return
    awaiting = repo.runs.filter(commit_at=None).exclude(commit="")
    arrived = objects.look_up(git.clone, awaiting.values_list("commit", flat=True), "commit")
    for shas in chunks(arrived):
        awaiting.filter(commit__in=shas).update(stale=True)
    ids = list(repo.runs.filter(stale=True).order_by("seen_at", "id").values_list("id", flat=True))
    for done, run_id in enumerate(ids):
        progress("Matching findings to code", done, len(ids))
        with transaction.atomic():
            lock_rows(repo)
            identify(repo.runs.get(id=run_id), git, {})


def _note_commit(run: Run, git: GitView) -> KnownCommit | None:
    commit = git.commit(run.commit)
    run.stale = git.clone is None
    if commit:
        run.commit, run.commit_at = commit.sha, commit.at
    # An undated report about a commit is as old as that commit, however late it arrives.
    stated = run.started_at or (commit.at if commit else run.seen_at)
    received_at = run.artifacts.aggregate(first=Min("received_at"))["first"]
    run.seen_at = believed(stated, received_at or stated)
    run.save(update_fields=["stale", "commit", "commit_at", "seen_at"])
    return commit


def _rank(run: Run, commit: KnownCommit | None, claim: Claim, key: str) -> str:
    moment = run.seen_at.timestamp() if run.started_at or run.commit_at else 0
    when = f"{int(moment):012}{commit.order if commit else 0:012}"
    about = f"{int(not claim.absent)}{int(bool(claim.code))}{claim.severity.rank}"
    return f"{when}{about}{claim.line_start or 0:010}{key}{run.id}"


def _finding_ids(
    run: Run, claim_keys: Sequence[str], sightings: list[Sighting]
) -> tuple[list[str], int]:
    wanted = {key for s in sightings for keys in s.by_name for key in keys.strongest_first}
    known = _known(wanted)
    for index, id in pinned(run.id, claim_keys, known).items():
        sightings[index] = replace(sightings[index], finding_id=sightings[index].finding_id or id)
    paired = match(sightings, known)
    taken = set(paired.values())
    for index, sighting in enumerate(sightings):
        own = sighting.finding_id
        if own and index not in paired and own not in taken and _is_only_in(run, own):
            paired[index] = own
    new = [index for index in range(len(sightings)) if index not in paired]
    slots = Counter(key for finding in known for key in finding.keys)
    fresh = fresh_ids({index: sightings[index].keys.message for index in new}, slots)
    return [paired.get(index) or fresh[index] for index in range(len(sightings))], len(new)


def _is_only_in(run: Run, finding_id: str) -> bool:
    return not Occurrence.objects.filter(finding_id=finding_id).exclude(run=run).exists()


def _known(wanted: Iterable[str]) -> list[Known]:
    ids: set[str] = set()
    for keys in chunks(wanted):
        ids.update(FindingKey.objects.filter(key__in=keys).values_list("finding_id", flat=True))
    held: dict[tuple[str, int], set[str]] = defaultdict(set)
    for some in chunks(ids):
        rows = FindingKey.objects.filter(finding_id__in=some)
        for id, line, key in rows.values_list("finding_id", "finding__line_start", "key"):
            held[id, line or 0].add(key)
    return [Known(id, line, frozenset(keys)) for (id, line), keys in held.items()]


def fresh_ids(needed: dict[int, str], slots: Counter[str] | None = None) -> dict[int, str]:
    """An id comes from the message key, which a claim has with or without git, and a slot."""
    fresh: dict[int, str] = {}
    slots = slots or Counter()
    while needed:
        for index, key in needed.items():
            fresh[index] = short_id(key, slots[key])
            slots[key] += 1
        used: set[str] = set()
        for ids in chunks(fresh[index] for index in needed):
            used.update(Finding.objects.filter(id__in=ids).values_list("id", flat=True))
            aliases = {alias_key(id): id for id in ids}
            merged = FindingKey.objects.filter(key__in=aliases).values_list("key", flat=True)
            used.update(aliases[key] for key in merged)
        needed = {index: key for index, key in needed.items() if fresh[index] in used}
    return fresh


def _remember_keys(
    sightings: Sequence[Sighting], ids: Sequence[str], stated: Sequence[str], paths: Sequence[str]
) -> None:
    rows = (
        {"finding_id": finding_id, "key": key}
        for sighting, finding_id, raw, path in zip(sightings, ids, stated, paths, strict=True)
        for key in keys_to_remember(sighting, raw, path)
    )
    insert(FindingKey, rows)


def keys_to_remember(sighting: Sighting, stated_path: str, path: str) -> list[str]:
    """Under the file's own name, and under the absolute one that a report may use again."""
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
