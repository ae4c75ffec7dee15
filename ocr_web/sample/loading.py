"""Load the sample, and remove it."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.models import Decision
from knowledge.services import decisions, pins
from ocr_web.sample.history import PEOPLE, PROJECT, History, materials
from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.progress import Progress, silent
from reviews.formats.sentry import read_event
from reviews.models import Connection, Repository
from reviews.services import connections, repositories
from reviews.services.clones import repository_lock
from reviews.services.collect.uploads import import_file
from reviews.services.history.source import fetch_source, read_source
from reviews.services.links.incidents import investigate
from reviews.services.sample import EVENT_ID, JIRA, folder, remove_leftovers
from reviews.services.verdicts.manual import set_verdict

MAINTAINER = PEOPLE[0]


def load(actor: str, progress: Progress = silent) -> list[Repository]:
    """Replaces an earlier sample. The caller syncs what this gives, which weighs the code."""
    samples = materials()
    real = Repository.objects.filter(is_sample=False, name__in=[m.name for m in samples])
    if taken := real.first():
        raise UserError(_("The sample needs the name %s, which is taken.") % taken.name)
    remove(actor)
    # With no token it is never called. It only says which keys are tickets.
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
    pins.add(repo, "", history.material.note, MAINTAINER)
    for remark in history.material.remarks:
        raised = repo.findings.filter(message=remark.says).order_by("first_seen")
        if remark.decision:
            refused = list(raised.filter(source_id="")[:3]) if not remark.taken else []
            set_verdict(refused, Outcome.FALSE_POSITIVE, MAINTAINER, remark.refusal)
            decision = Decision(
                repo=repo, title=remark.decision, reason=remark.refusal, kind=Decision.Kind.SETTLED
            )
            decisions.save(decision, MAINTAINER, list(raised.exclude(reason="")[:5]))
    for request in history.requests[::4]:
        fixed = [line for line, _remark, is_fixed in request.flagged if is_fixed]
        confirmed = repo.findings.filter(pull_request=request.number, line_start__in=fixed)
        set_verdict(list(confirmed), Outcome.ACCEPTED, MAINTAINER)
    for request in history.requests:
        for line, remark, is_fixed in request.flagged:
            if remark.crashes and not is_fixed:
                return _crash(
                    request.path, line, f"step_{request.number}", remark.code, remark.crashes
                )
    return None


def _crash(path: str, line: int, function: str, code: str, said: str) -> None:
    kind, _colon, value = said.partition(": ")
    frame = {"filename": path, "lineno": line, "function": function, "context_line": code}
    error = {"type": kind, "value": value, "stacktrace": {"frames": [frame | {"in_app": True}]}}
    at = (timezone.now() - timedelta(days=2)).isoformat()
    investigate(
        read_event({"event_id": EVENT_ID, "timestamp": at, "exception": {"values": [error]}})
    )


def remove(actor: str) -> None:
    for repo in Repository.objects.filter(is_sample=True):
        repositories.remove(repo, actor)
    remove_leftovers()
