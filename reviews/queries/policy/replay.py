"""Run a noise filter over past findings.

A back-test's counts and the lists behind them both come from `replay`, so they always agree. This
code runs on every finding each time that the editor saves, so it avoids the ORM's model objects.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import StrEnum
from operator import itemgetter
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
# A placeholder in the query, which is replaced by each repository's ID in turn.
_ANY_REPOSITORY = -1
# What really became of a finding.
_RECORDED_COLUMNS = "id", "suppressed", "outcome", "basis"
# One query reads all three groups of columns, and the slices cut each row into those groups.
_COLUMNS = *_RECORDED_COLUMNS, *Facts._fields, *Origin._fields
_RECORDED = slice(0, len(_RECORDED_COLUMNS))
_FACTS = slice(_RECORDED.stop, _RECORDED.stop + len(Facts._fields))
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
    """A production error later matched it."""
    reviewer: str = ""
    means: str = ""
    """A `Means`. For a finding that the filter shows, only a key that drops it anyway."""
    is_protected: bool = False


class Group(StrEnum):
    """A set of findings that the back-test counts.

    Its value is the `show` parameter of its list.
    """

    TRIED = "tried"
    """Every finding that the filter was run on."""
    BEFORE = "before"
    """Shown at the time."""
    HELD_BEFORE = "held_before"
    """Held back at the time."""
    AFTER = "after"
    """Shown by this filter."""
    HELD = "held"
    """Held back by this filter, whether or not that is enforced."""
    RETURNED = "returned"
    """Held back at the time, but shown by this filter."""
    PROTECTED = "protected"
    """Protected by `always_keep`, but in a file that a vendor's reviewer would skip."""
    FORETOLD = "foretold"
    """Hidden, although a production error later matched it."""
    ENFORCED = "enforced"
    ASKED = "asked"
    UNREACHED = "unreached"
    UNSTOPPED = "unstopped"
    """Still shown if no model does what it is only asked."""
    OVERRIDDEN = "overridden"
    """Protected, but held back by a mute with `override_keep`."""
    DROPPED = "dropped"
    """Shown by the filter, but dropped by a vendor's key other than for `ignore_files`."""
    BEYOND = "beyond"
    """Shown by the filter, but dropped by any of a vendor's keys."""
    OBEYED = "obeyed"
    """Still shown if every model obeys."""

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
    """A filter by verdict, to list the numerator or the denominator of a rate."""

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
    """Identifies the findings behind one count of a back-test."""

    group: Group
    verdicts: Verdicts = Verdicts.ANY
    rule_id: str = ""
    reviewer: str = ""

    def has(self, fate: Fate) -> bool:
        is_of_rule = self.rule_id in ("", rule_id(fate.rule))
        is_meant = is_of_rule and self.reviewer in ("", fate.reviewer)
        return is_meant and self.group.has(fate) and self.verdicts.has(fate)


def rule_id(rule: str) -> str:
    """A short ID for a rule, because the rule's text can be too long for a URL."""
    return short_id(rule)


def filter_id(rules: NoiseFilter) -> str:
    return short_id(rules.model_dump_json())


def tried(repo: Repository | None) -> Rows:
    """The findings that a back-test replays: all those of bots and tools, shown or not."""
    rows = Finding.objects.filter(absent=False).exclude(reviewer_kind="human")
    return rows.filter(repo=repo) if repo else rows


class Batch:
    """Some findings of one repository, split into what the filter and `Routes` each need."""

    def __init__(self, repo_id: int, rows: Sequence[tuple[Any, ...]]) -> None:
        self.repo_id, self.rows = repo_id, rows
        # `tuple.__new__` is a faster `_make`, which would cost a Python call for each row.
        self.facts = [tuple.__new__(Facts, row[_FACTS]) for row in rows]
        self.origins = [tuple.__new__(Origin, row[_ORIGIN]) for row in rows]

    def held_by(self, sieve: Sieve, dismissed: Container[str]) -> list[str]:
        """For each finding, the rule that holds it back, or "" if it is shown."""
        indexes = {n for n, id in enumerate(self.ids()) if id in dismissed} if dismissed else ()
        return sieve.reasons(self.facts, indexes)

    def ids(self) -> Iterator[str]:
        return map(itemgetter(_COLUMNS.index("id")), self.rows)


class Replay:
    """Applies one filter to batches of findings."""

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
    ids_by_fate: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for batch in _batches(repo, run.has_cap):
        held_by = run.held_by(batch)
        fated = zip(batch.rows, batch.facts, held_by, run.means(batch, held_by), strict=True)
        for row, finding, rule, means in fated:
            id, was_held, outcome, basis = row[_RECORDED]
            is_unseen = bool(exported) and is_exported(finding.path)
            came_true = id in matched
            # These two matter only for a finding that a rule or a key matches.
            reviewer = finding.reviewer if means else ""
            is_kept = protects(finding) if means else False
            # The fields of a `Fate`. Building one for each finding would slow the back-test.
            key = rule, was_held, outcome, basis, is_unseen, came_true, reviewer, means, is_kept
            ids_by_fate[key].append(id)
    for fields, ids in ids_by_fate.items():
        yield Fate._make(fields), ids


def _dismissed(repo: Repository | None, *only: Q) -> set[str]:
    """Return the IDs of the findings that their own report marks as suppressed or disputed."""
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
    """Map the ID of each held-back finding on these changes to its rule.

    The result agrees with `replay`, but no other findings are read.
    """
    findings = tried(repo).filter(change__in=changes)
    batch = Batch(repo.pk, list(_rows(findings)))
    held_by = batch.held_by(sieve, _dismissed(None, Q(finding__in=findings)))
    return {id: rule for id, rule in zip(batch.ids(), held_by, strict=True) if rule}


def newest_rows(repo: Repository | None, most: int) -> list[Batch]:
    by_repo: dict[int, list[tuple[Any, ...]]] = {}
    for row in _rows(tried(repo).order_by("-first_seen", "id"), "repo_id")[:most]:
        repo_id = row[len(_COLUMNS)]
        by_repo.setdefault(repo_id, []).append(row)
    return [Batch(repo_id, rows) for repo_id, rows in by_repo.items()]


def _batches(repo: Repository | None, has_cap: bool) -> Iterator[Batch]:
    """Read the findings in batches.

    A comment limit needs all the findings of a change at once. If the filter has one, each batch is
    a whole repository.
    """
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
