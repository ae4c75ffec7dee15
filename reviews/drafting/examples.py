"""Choose the findings that a draft is written from, and set others aside to test it on."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.db.models.functions import Left

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.outcomes.replies import MAX_READ_CHARS, unquoted
from reviews.domain.outcomes.threads import Thread
from reviews.domain.outcomes.verdicts import REJECTED, Outcome
from reviews.domain.review.paired import FEWEST_CHANGES
from reviews.drafting.guidance import Example
from reviews.drafting.reasons import raised_in, reason_in
from reviews.gateways.scanner import cleaned
from reviews.models import Finding, Repository
from reviews.queries.findings import COUNTED
from reviews.queries.threads import discussions_of

# How many refused findings are read. The same number of accepted findings is read too.
NEWEST = 200
MOST_KEPT_BACK = 20
# A report may name a commit by its start.
_SHORT_SHA = 7


def findings_in(repo: Repository, category: str) -> QuerySet[Finding]:
    """The category's findings by AI reviewers, newest first. A prompt affects nobody else."""
    rows = repo.findings.filter(COUNTED, category=category, reviewer_kind=ReviewerKind.AI)
    return rows.order_by("-first_seen", "id")


def to_learn_from(repo: Repository, category: str, keeps_back: bool) -> list[Finding]:
    """The refused findings, then the accepted ones.

    With `keeps_back`, the newest changes are left out, so that an experiment can use them.
    """
    rows = findings_in(repo, category).defer("details")
    refused = list(rows.filter(outcome__in=REJECTED)[:NEWEST])
    accepted = list(rows.filter(outcome=Outcome.ACCEPTED)[:NEWEST])
    if not keeps_back:
        return [*refused, *accepted]
    disputed = {*map(_change, refused)}
    back = _newer_half(finding for finding in accepted if _change(finding) not in disputed)
    # Too few changes could never give a clear result, so the draft learns from them instead.
    if len(half := _newer_half(refused)) >= FEWEST_CHANGES:
        back |= half
    return [finding for finding in (*refused, *accepted) if _change(finding) not in back]


def _change(finding: Finding) -> str:
    return str(finding.pull_request or finding.commit[:_SHORT_SHA] or finding.id)


def _newer_half(findings: Iterable[Finding]) -> set[str]:
    """The newer half of these findings' changes, among those that can be reviewed again."""
    changes = list(dict.fromkeys(_change(f) for f in findings if f.commit and f.anchored))
    return set(changes[: min(len(changes) // 2, MOST_KEPT_BACK)])


def unseen(repo: Repository, category: str, seen: Sequence[Example]) -> QuerySet[Finding]:
    """The category's findings that share no pull request and no commit with the examples."""
    committed = repo.findings.exclude(commit="").annotate(start=Left("commit", _SHORT_SHA))
    starts = {example.commit[:_SHORT_SHA] for example in seen}
    # A report can name the commit alone, while a comment on that commit names the pull request.
    named = committed.filter(start__in=starts).values_list("pull_request", flat=True).distinct()
    pulls = {*named, *(example.pull_request for example in seen)} - {None}
    starts.update(committed.filter(pull_request__in=pulls).values_list("start", flat=True))
    rows = findings_in(repo, category).alias(start=Left("commit", _SHORT_SHA))
    return rows.exclude(pull_request__in=pulls).exclude(start__in=starts)


def examples_of(findings: Sequence[Finding]) -> list[Example]:
    threads = discussions_of(finding for finding in findings if finding.outcome in REJECTED)
    return [
        Example(
            finding.id,
            finding.outcome == Outcome.ACCEPTED,
            raised_in(without_secrets(finding.message)),
            _reason(finding, threads.get(finding.id)) if finding.outcome in REJECTED else "",
            finding.path,
            finding.pull_request,
            finding.commit,
        )
        for finding in findings
    ]


def _reason(finding: Finding, thread: Thread | None) -> str:
    """Why the finding was refused, taken from the whole reply.

    A verdict stores only the sentence that decided it, and the reason is often in the next one.
    """
    if not (verdict := finding.reason):
        return ""
    replies = [r.body for r in thread.replies if not thread.is_own(r)] if thread else []
    whole = next((body for body in reversed(replies) if verdict[:40] in unquoted(body)), verdict)
    return reason_in(without_secrets(whole), verdict, finding.message)


def without_secrets(text: str) -> str:
    """Redact secrets before the text is shortened, so that a cut cannot hide one from the scan."""
    return cleaned("note", text[: 2 * MAX_READ_CHARS])
