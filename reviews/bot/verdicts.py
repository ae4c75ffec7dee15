"""Keep the bot's findings and the dashboard's verdicts in step, in both directions.

A fix or a dismissal becomes a verdict, and a maintainer's verdict dismisses or reopens a finding.
"""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from reviews.bot.models import BotFinding, BotRequest
from reviews.domain.outcomes.replies import read_reply
from reviews.domain.outcomes.verdicts import REJECTED, Basis, Outcome, Proof, deciding
from reviews.models import Artifact, Finding, Occurrence, Repository
from reviews.queries.evidence import standing_evidence
from reviews.services.collect.ingest import ingest
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence

State = BotFinding.State
KEY = "bot:"
_IDENTITY = "reviewer", "path", "line_start", "message"


def link(request: BotRequest) -> None:
    """Import the bot's stored reports, and link each `BotFinding` to the `Finding` it became."""
    unread = request.repo.artifacts.filter(origin=Artifact.Origin.BOT, state=Artifact.State.PENDING)
    for artifact in unread.filter(name__startswith=f"review of {request} ").order_by("id"):
        ingest(artifact, may_wait=False)
    known = Finding.objects.filter(id=OuterRef("finding_id"))
    unlinked = list(request.findings.exclude(Exists(known)).select_related("run"))
    made = Occurrence.objects.filter(
        run__repo=request.repo, run__key__in={one.run.key for one in unlinked}, run__staged=False
    )
    ids = {
        (key, *map(claim.get, _IDENTITY)): id
        for key, claim, id in made.values_list("run__key", "claim", "finding")
    }
    for one in unlinked:
        if id := ids.get((one.run.key, *map(one.data.get, _IDENTITY))):
            BotFinding.objects.filter(pk=one.pk).update(finding_id=id)


def overruled(repo: Repository) -> QuerySet[BotFinding]:
    """Findings on open pull requests that must be dismissed or reopened to match a verdict."""
    refused = Exists(
        Finding.objects.filter(id=OuterRef("finding_id"), basis=Basis.MANUAL, outcome__in=REJECTED)
    )
    differs = Q(refused, state=State.OPEN) | Q(~refused, is_dismissed_by_verdict=True)
    return BotFinding.objects.filter(differs, request__repo=repo, request__is_open=True)


def obey_verdicts(request: BotRequest) -> None:
    """Dismiss each finding that a maintainer refused, and reopen it if that was undone."""
    for one in overruled(request.repo).filter(request=request):
        if one.is_dismissed_by_verdict:
            one.reopen()
        elif verdict := deciding(standing_evidence([one.finding_id])[one.finding_id]):
            one.end(State.DISMISSED, verdict.actor, verdict.reason)
            one.is_dismissed_by_verdict = True
        one.save()


@transaction.atomic
def record_outcomes(request: BotRequest) -> None:
    """Store each fix and dismissal as evidence for a verdict.

    Replies are not handled here. A sync reads them, as it does for any reviewer.
    """
    lock_rows(request.repo)
    findings = list(request.findings.exclude(finding_id=""))
    known = Finding.objects.filter(id__in=request.findings.values("finding_id"))
    proofs: dict[str, list[Proof]] = {id: [] for id in known.values_list("id", flat=True)}
    for finding_id, proof in _proofs(request, findings):
        proofs.get(finding_id, []).append(proof)
    evidence.record(proofs, replacing=(KEY,))


def _proofs(request: BotRequest, findings: Sequence[BotFinding]) -> Iterator[tuple[str, Proof]]:
    for one in findings:
        key, url = KEY + one.key, one.url or request.url
        if not one.ended_at or one.is_dismissed_by_verdict:
            continue
        if one.state == State.FIXED and one.is_posted:
            said, mark = f"Addressed in commit {one.ended_by[:7]}", Basis.REVIEWER_MARK
            proof = Proof(key, mark, Outcome.ACCEPTED, one.ended_at, "ocr-web", said, url)
            yield one.finding_id, proof
        elif one.state == State.DISMISSED:
            reading = read_reply(one.reason)
            is_wrong = reading and reading.outcome == Outcome.FALSE_POSITIVE
            outcome = Outcome.FALSE_POSITIVE if is_wrong else Outcome.WONT_FIX
            proof = Proof(
                key, Basis.STATEMENT, outcome, one.ended_at, one.ended_by, one.reason, url
            )
            yield one.finding_id, proof
