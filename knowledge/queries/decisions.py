"""Look up decisions, and suggest new ones from findings that the team keeps rejecting."""

from collections.abc import Iterable, Sequence

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from knowledge.models import Decision
from knowledge.queries.conclusions import reasons_for
from knowledge.queries.groups import REJECTED, Recurring, recurring
from knowledge.queries.hits import title_for
from reviews.domain.findings.prose import clipped
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.reach import concerns as concerns  # A released name.
from reviews.domain.policy.schema import Settled
from reviews.formats.config import policy_file
from reviews.models import Finding, Repository
from reviews.queries.places import Place
from reviews.queries.policy.versions import newest

MAX_TITLE_CHARS = 200


def all_decisions(repo: str = "") -> QuerySet[Decision]:
    rows = Decision.objects.select_related("repo")
    return rows.filter(repo__name=repo) if repo else rows


def applies(globs: Sequence[str], place: Place) -> bool:
    """Say whether path patterns cover a file or folder, under its present or an earlier name."""
    if not globs or not place.path or concerns(globs, place.path, place.is_file):
        return True
    return any(concerns(globs, name, place.is_file or None) for name in place.earlier_names)


def decisions_for(repo: Repository, place: str = "") -> list[Decision]:
    standing = all_decisions().filter(repo=repo, superseded_by=None).prefetch_related("sources")
    here = Place(repo, place)
    return [decision for decision in standing if applies(decision.paths, here)]


def suggested_decisions(repo: str = "") -> list[Recurring]:
    """Find points that a repository rejected repeatedly, and more often than it accepted them."""
    settled = set(Decision.objects.values_list("sources", flat=True))
    suggestions = []
    for found in recurring(repo):
        for name in found.repos:
            own = Recurring([finding for finding in found.findings if finding.repo.name == name])
            rejected = own.rejected
            if (
                rejected.changes > 1
                and len(rejected.findings) > own.tally.acceptance.count
                and settled.isdisjoint(finding.id for finding in own.findings)
            ):
                suggestions.append(rejected)
    return suggestions


def kind_of(sources: Iterable[Finding]) -> Decision.Kind:
    """Choose a decision's kind from its findings' verdicts. It is settled if all were rejected."""
    outcomes = {finding.outcome for finding in sources}
    if Outcome.ACCEPTED in outcomes and outcomes.isdisjoint(REJECTED):
        return Decision.Kind.LOOK_FOR
    is_settled = outcomes and outcomes.issubset(REJECTED)
    return Decision.Kind.SETTLED if is_settled else Decision.Kind.UNDECIDED


def recorded_from(sources: Sequence[Finding]) -> Decision | None:
    """The newest decision that comes from all of these findings."""
    rows = Decision.objects.filter(sources__in=sources).annotate(shared=Count("sources"))
    return rows.filter(shared=len(sources)).order_by("-id").first()


def drafted(sources: Sequence[Finding]) -> dict[str, object]:
    """Draft a decision's title, reason and paths from the words of its findings' threads."""
    found = Recurring(sources)
    openings = {
        "false_positive": _("Not a problem here"),
        "wont_fix": _("Declined"),
        "accepted": _("Agreed"),
    }
    is_clear = kind_of(sources) != Decision.Kind.UNDECIDED
    opening = openings.get(sources[0].outcome) if is_clear else ""
    reasons = reasons_for(sources)[:3]
    title = ": ".join(filter(None, [opening, title_for(sources[0], reasons)]))
    reason = "\n\n".join(reasons)
    return {"title": clipped(title, MAX_TITLE_CHARS - 1), "reason": reason, "paths": found.paths}


def policy_state(decision: Decision) -> str:
    """Compare a decision with the newest version: `current`, `outdated`, or empty if absent."""
    version = newest(decision.repo)
    entries = policy_file.parse(version.text).decisions if version else ()
    entry = next((entry for entry in entries if entry.id == decision.key), None)
    if entry is None:
        return ""
    return "current" if entry == policy_file.validated(Settled, decision.entry) else "outdated"
