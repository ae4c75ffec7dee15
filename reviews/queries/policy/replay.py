"""Run a noise filter over past findings. A back-test's counts and its lists both come from here."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet

from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.rates import JUDGED, NOISE
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.domain.policy.values import path_matcher
from reviews.formats.targets.translate import exportable
from reviews.models import Evidence, Finding, Repository
from reviews.models.bulk import chunks
from reviews.queries.filters import Rows
from reviews.queries.links.incidents import standing_leads
from reviews.queries.policy.means import ENFORCING, Means, Origin, Routes

BATCH = 5000
# No repository has this id, which stands in a query for each of them in turn.
_ANY_REPOSITORY = -1
_COLUMNS = "id", "suppressed", "outcome", "basis", *Facts._fields, *Origin._fields
_FACTS = slice(4, 4 + len(Facts._fields))
_ORIGIN = slice(_FACTS.stop, len(_COLUMNS))


class Fate(NamedTuple):
    """What a filter does to a finding, and what became of the finding in fact."""

    rule: str
    """The first that holds it back. Empty when it is shown."""
    was_held: bool
    outcome: str
    basis: str
    is_unseen: bool
    """Its file is hidden from a reviewer that is given the ignored files."""
    came_true: bool
    reviewer: str = ""
    means: str = ""
    """A `Means`. For a finding that the filter shows, only a key that drops it anyway."""
    is_protected: bool = False


class Group(StrEnum):
    TRIED = "tried"
    BEFORE = "before"
    HELD_BEFORE = "held_before"
    AFTER = "after"
    HELD = "held"
    RETURNED = "returned"
    PROTECTED = "protected"
    FORETOLD = "foretold"
    ENFORCED = "enforced"
    ASKED = "asked"
    UNREACHED = "unreached"
    UNSTOPPED = "unstopped"
    OVERRIDDEN = "overridden"
    DROPPED = "dropped"
    BEYOND = "beyond"
    OBEYED = "obeyed"

    def has(self, fate: Fate) -> bool:
        return {
            Group.TRIED: True,
            Group.BEFORE: not fate.was_held,
            Group.HELD_BEFORE: fate.was_held,
            Group.AFTER: not fate.rule,
            Group.HELD: bool(fate.rule),
            Group.RETURNED: fate.was_held and not fate.rule,
            Group.PROTECTED: fate.is_unseen and not fate.rule,
            Group.FORETOLD: fate.came_true and bool(fate.rule or fate.is_unseen or fate.means),
            Group.ENFORCED: bool(fate.rule) and fate.means in ENFORCING,
            Group.ASKED: fate.means == Means.ASKED,
            Group.UNREACHED: fate.means == Means.UNREACHED,
            Group.UNSTOPPED: fate.means not in ENFORCING,
            Group.OVERRIDDEN: bool(fate.rule) and fate.is_protected,
            Group.DROPPED: fate.means == Means.KEY and not (fate.rule or fate.is_unseen),
            Group.BEYOND: fate.means == Means.KEY and not fate.rule,
            Group.OBEYED: fate.means != Means.KEY and not fate.rule,
        }[self]


class Verdicts(StrEnum):
    """The findings above and below the line of each rate."""

    ANY = ""
    ACCEPTED = "accepted"
    FALSE_POSITIVE = "false_positive"
    NOISE = "noise"
    DECIDED = "decided"
    JUDGED = "judged"

    def has(self, fate: Fate) -> bool:
        return {
            Verdicts.ANY: True,
            Verdicts.ACCEPTED: fate.outcome == Outcome.ACCEPTED,
            Verdicts.FALSE_POSITIVE: fate.outcome == Outcome.FALSE_POSITIVE,
            Verdicts.NOISE: fate.outcome in NOISE,
            Verdicts.DECIDED: fate.outcome != Outcome.OPEN,
            Verdicts.JUDGED: fate.basis in JUDGED,
        }[self]


class Selection(NamedTuple):
    group: Group
    verdicts: Verdicts = Verdicts.ANY
    rule_id: str = ""
    reviewer: str = ""

    def has(self, fate: Fate) -> bool:
        is_of_rule = self.rule_id in ("", rule_id(fate.rule))
        is_meant = is_of_rule and self.reviewer in ("", fate.reviewer)
        return is_meant and self.group.has(fate) and self.verdicts.has(fate)


def rule_id(rule: str) -> str:
    """A rule's own words can be too long for an address."""
    return short_id(rule)


def filter_id(rules: NoiseFilter) -> str:
    return short_id(rules.model_dump_json())


def tried(repo: Repository | None) -> Rows:
    """With what was held back at the time. No filter holds back what a person wrote."""
    rows = Finding.objects.filter(absent=False).exclude(reviewer_kind="human")
    return rows.filter(repo=repo) if repo else rows


class Batch:
    """Findings of one repository, read as `_rows` gives them."""

    def __init__(self, repo_id: int, rows: Sequence[tuple[Any, ...]]) -> None:
        self.repo_id, self.rows = repo_id, rows
        # `_make` does the same, with a Python call for each row.
        self.facts = [tuple.__new__(Facts, row[_FACTS]) for row in rows]
        self.origins = [tuple.__new__(Origin, row[_ORIGIN]) for row in rows]

    def held_by(self, sieve: Sieve, dismissed: Container[str]) -> list[str]:
        indexes = {n for n, row in enumerate(self.rows) if row[0] in dismissed}
        return sieve.reasons(self.facts, indexes)


class Replay:
    def __init__(self, repo: Repository | None, rules: NoiseFilter, routes: Routes) -> None:
        self.rules, self.routes, self.sieve = rules, routes, Sieve(rules)
        self.has_cap = rules.max_nits is not None or rules.max_comments_per_pr is not None
        self._dismissed = _dismissed(repo) if self.has_cap else set()

    def held_by(self, batch: Batch) -> list[str]:
        return batch.held_by(self.sieve, self._dismissed)

    def means(self, batch: Batch, held_by: Sequence[str]) -> list[str]:
        return self.routes.means(batch.repo_id, self.rules, batch.facts, batch.origins, held_by)


def replay(
    repo: Repository | None, rules: NoiseFilter, routes: Routes | None = None
) -> Iterator[tuple[Fate, list[str]]]:
    """The findings' ids, grouped by their fate."""
    run = Replay(repo, rules, routes or Routes(repo))
    exported = tuple(exportable(rules.ignore_files))
    is_exported, protects = path_matcher(exported), run.sieve.protects
    matched = set(standing_leads().values_list("finding_id", flat=True))
    alike: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for batch in _batches(repo, run.has_cap):
        held_by = run.held_by(batch)
        fated = zip(batch.rows, batch.facts, held_by, run.means(batch, held_by), strict=True)
        for row, finding, rule, means in fated:
            is_unseen = bool(exported) and is_exported(finding.path)
            how = (finding.reviewer, means, protects(finding)) if means else ("", "", False)
            alike[rule, *row[1:4], is_unseen, row[0] in matched, *how].append(row[0])
    yield from ((Fate._make(fate), ids) for fate, ids in alike.items())


def _dismissed(repo: Repository | None, *only: Q) -> set[str]:
    """The findings that their report says are suppressed or disputed in the source."""
    stated = Evidence.objects.filter(
        *only, key__startswith="report:", outcome__in=[Outcome.WONT_FIX, Outcome.FALSE_POSITIVE]
    )
    rows = (stated.filter(finding__repo=repo) if repo else stated).order_by("id")
    newest = {
        (id, key): gone for id, key, gone in rows.values_list("finding_id", "key", "retraction")
    }
    return {id for (id, _), gone in newest.items() if not gone}


def _rows(findings: Rows, *more: str) -> QuerySet[Any]:
    # A check's annotation is placed in a report too, but no gate sees it.
    is_reported = Q(rank__isnull=False) | Q(placement=Placement.REPORT, source_id="")
    rows: QuerySet[Any] = findings.annotate(is_reported=is_reported).values_list(*_COLUMNS, *more)
    return rows


def held_in(repo: Repository, changes: Sequence[str], sieve: Sieve) -> dict[str, str]:
    """The rule that `replay` gives each held-back finding of these changes, reading no others."""
    findings = tried(repo).filter(change__in=changes)
    batch = Batch(repo.pk, list(_rows(findings)))
    held_by = batch.held_by(sieve, _dismissed(None, Q(finding__in=findings)))
    return {row[0]: rule for row, rule in zip(batch.rows, held_by, strict=True) if rule}


def newest_rows(repo: Repository | None, most: int) -> list[Batch]:
    by_repo: dict[int, list[tuple[Any, ...]]] = {}
    for row in _rows(tried(repo).order_by("-first_seen", "id"), "repo_id")[:most]:
        by_repo.setdefault(row[-1], []).append(row)
    return [Batch(*pair) for pair in by_repo.items()]


def _batches(repo: Repository | None, has_cap: bool) -> Iterator[Batch]:
    """A cap needs all of a change at once, so with one a batch is a whole repository."""
    # These columns need no conversion, and the ORM's loop would double the time. The query is
    # built once, because building it costs more than a small repository's rows.
    rows = _rows(tried(None).filter(repo=_ANY_REPOSITORY))
    statement, values = rows.query.sql_with_params()
    with_rows = Repository.objects.filter(Exists(Finding.objects.filter(repo=OuterRef("pk"))))
    for pk in [repo.pk] if repo else with_rows.values_list("pk", flat=True):
        with connection.cursor() as cursor:
            cursor.execute(statement, [pk if v == _ANY_REPOSITORY else v for v in values])
            while batch := cursor.fetchall() if has_cap else cursor.fetchmany(BATCH):
                yield Batch(pk, batch)


def selected(
    repo: Repository | None, rules: NoiseFilter, selection: Selection, routes: Routes | None = None
) -> dict[str, str]:
    """The ids behind one count, newest first, each with the rule that holds it back."""
    fates = replay(repo, rules, routes)
    found = {id: fate.rule for fate, ids in fates if selection.has(fate) for id in ids}
    in_order = tried(repo).order_by("-first_seen", "id").values_list("id", flat=True)
    return {id: found[id] for id in in_order.iterator() if id in found}


def with_findings(rules: Mapping[str, str]) -> list[tuple[Finding, str]]:
    """The findings with these ids, newest first, each with its rule."""
    rows = Finding.objects.select_related("repo")
    found = (finding for ids in chunks(sorted(rules)) for finding in rows.filter(id__in=ids))
    newest_first = sorted(found, key=lambda finding: (-finding.first_seen.timestamp(), finding.id))
    return [(finding, rules[finding.id]) for finding in newest_first]
