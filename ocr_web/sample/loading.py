"""Load the sample, and remove it."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.models import Decision
from knowledge.services import decisions, pins
from ocr_web.sample.history import PROJECT, History
from ocr_web.sample.material import Remark, materials
from ocr_web.sample.pull_requests import BOT, MODEL, PEOPLE, Flaw, Request
from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.domain.progress import Progress, silent
from reviews.formats.sentry import read_event
from reviews.models import Connection, Finding, Repository
from reviews.scorecard.models import Price
from reviews.scorecard.prices import set_price
from reviews.services import connections, repositories
from reviews.services.clones import repository_lock
from reviews.services.collect.uploads import import_file
from reviews.services.history.source import fetch_source, read_source
from reviews.services.links.incidents import investigate
from reviews.services.sample import EVENT_ID, JIRA, folder, remove_leftovers
from reviews.services.verdicts import evidence
from reviews.services.verdicts.manual import KEY

MAINTAINER = PEOPLE[0]
_TRIAGED_AFTER = timedelta(hours=4)
_DOLLARS_FOR_A_PULL_REQUEST = {BOT: Decimal("0.25"), MODEL: Decimal("0.40")}


def load(actor: str, progress: Progress = silent) -> list[Repository]:
    """Generate the sample's repositories and import them, replacing any earlier sample.

    The caller must sync the returned repositories, which adds the verdicts from code changes.
    """
    samples = materials()
    real = Repository.objects.filter(is_sample=False, name__in=[m.name for m in samples])
    if taken := real.first():
        raise UserError(_("The sample needs the name %s, which is taken.") % taken.name)
    remove(actor)
    # This connection has no token, so it is never called. It only marks SAMPLE-n as ticket keys.
    jira = Connection(kind=Connection.Kind.JIRA, name=JIRA)
    connections.save(jira, actor, url="https://jira.example.com", options={"projects": PROJECT})
    loaded = []
    for material in samples:
        progress("Reading commits")
        source = folder() / f"{material.name}.git"
        history = History(material, source, timezone.now().replace(microsecond=0))
        repo = Repository.objects.create(name=material.name, source=str(source), is_sample=True)
        with repository_lock(repo):
            fetch_source(repo, progress)
            read_source(repo, progress)
            import_file(repo, history.threads(), "review-threads.json", UploadContext())
            import_file(repo, history.traces(), "agent-trace.log", UploadContext())
        _act_as_the_team(repo, history)
        loaded.append(repo)
    return loaded


def _act_as_the_team(repo: Repository, history: History) -> None:
    """Add what a team would have entered on the pages, and the error that reached production."""
    pins.add(repo, "", history.material.note, MAINTAINER)
    for remark in history.material.remarks:
        if remark.decision:
            _record_decision(repo, remark)
    for request in history.requests[::4]:
        fixed = [flaw.line for flaw in request.flagged if flaw.is_fixed]
        confirmed = repo.findings.filter(pull_request=request.number, line_start__in=fixed)
        _give_verdict(confirmed, Outcome.ACCEPTED)
    for reviewer, amount in _DOLLARS_FOR_A_PULL_REQUEST.items():
        per = Price.Per.PULL_REQUEST
        set_price(reviewer, repo, MAINTAINER, amount=amount, currency="USD", per=per)
    crashing = [
        (request, flaw)
        for request in history.requests
        for flaw in request.flagged
        if flaw.remark.crashes and request.is_merged and not flaw.is_fixed
    ]
    if crashing:
        _crash(*crashing[0])


def _record_decision(repo: Repository, remark: Remark) -> None:
    raised = repo.findings.filter(message__in=[remark.says, remark.bot_says]).order_by("first_seen")
    if not remark.taken:
        # Nobody can reply to a report, so the team marks the model's findings on the page.
        _give_verdict(raised.filter(reviewer=MODEL)[:3], Outcome.FALSE_POSITIVE, remark.refusal)
    refused = list(raised.exclude(reason="")[:5])
    decision = Decision(
        repo=repo, title=remark.decision, reason=remark.refusal, kind=Decision.Kind.SETTLED
    )
    if refused:
        decision.created_at = refused[-1].first_seen + _TRIAGED_AFTER
    decisions.save(decision, MAINTAINER, refused)


@transaction.atomic
def _give_verdict(findings: Iterable[Finding], outcome: Outcome, reason: str = "") -> None:
    """Record manual verdicts that are dated soon after each finding, instead of today."""
    proofs = {}
    for finding in findings:
        at = finding.first_seen + _TRIAGED_AFTER
        proofs[finding.id] = [Proof(f"{KEY}sample", Basis.MANUAL, outcome, at, MAINTAINER, reason)]
    evidence.record(proofs)


def _crash(request: Request, flaw: Flaw) -> None:
    """Record the Sentry event that the unfixed line causes."""
    kind, _colon, value = flaw.remark.crashes.partition(": ")
    frame = {
        "filename": request.path,
        "lineno": flaw.line,
        "function": request.function,
        "context_line": flaw.remark.code,
        "in_app": True,
    }
    error = {"type": kind, "value": value, "stacktrace": {"frames": [frame]}}
    at = (timezone.now() - timedelta(days=2)).isoformat()
    event = {"event_id": EVENT_ID, "timestamp": at, "exception": {"values": [error]}}
    investigate(read_event(event))


def remove(actor: str) -> None:
    """Delete the sample's repositories, its error and its Jira connection."""
    for repo in Repository.objects.filter(is_sample=True):
        repositories.remove(repo, actor)
    remove_leftovers()
