"""Store a verified webhook delivery once, and queue the work for it. This never calls the forge."""

from hashlib import sha256

from django.db import IntegrityError, transaction
from django.utils import timezone

from reviews.bot.queueing import queue_visit
from reviews.forges.registry import FORGES
from reviews.forges.spec import ForgeSpec, Headers, HookEvent
from reviews.models import Connection, Job, Repository, WebhookEvent
from reviews.organisations import following
from reviews.services import jobs

Work, State = WebhookEvent.Work, WebhookEvent.State


def accept(connection: Connection, headers: Headers, payload: object, body: bytes) -> None:
    said = FORGES[connection.kind].event(headers, payload)
    delivery = said.delivery or f"sha256:{sha256(body).hexdigest()}"
    seen = connection.events.filter(delivery=delivery)
    if seen.exists():
        return
    try:
        _store(connection, delivery, said)
    except IntegrityError:
        # The same delivery may have arrived twice at once.
        if not seen.exists():
            raise


@transaction.atomic
def _store(connection: Connection, delivery: str, said: HookEvent) -> None:
    spec = FORGES[connection.kind]
    facts = {"delivery": delivery, "kind": said.name, "action": said.action}
    facts |= {"project": said.project.lower()}
    repos = connection.repositories.filter(project__iexact=said.project, removing_since=None)
    for repo in repos:
        work = _work_for(repo, spec, said)
        state = State.DONE if work == Work.NONE else State.WAITING
        connection.events.create(repo=repo, number=said.number, work=work, state=state, **facts)
        if state == State.WAITING:
            jobs.enqueue(repo, Job.Kind.WEBHOOK)
        if work == Work.REQUEST and said.number:
            queue_visit(repo, said.number)
    if not repos:
        # A repository's first sync reads whatever the event was about.
        work = Work.ORGANISATION if _ask_for_a_look(connection, spec, said) else Work.NONE
        connection.events.create(number=said.number, work=work, state=State.DONE, **facts)


def _work_for(repo: Repository, spec: ForgeSpec, said: HookEvent) -> str:
    if said.name in spec.ci_events:
        is_over = said.action in ("", "completed")
        return Work.ARTIFACTS if is_over and repo.ci_artifacts else Work.NONE
    if said.number:
        return Work.REQUEST
    return Work.CODE if said.name in spec.push_events and repo.source else Work.NONE


def _ask_for_a_look(connection: Connection, spec: ForgeSpec, said: HookEvent) -> bool:
    if said.name in spec.access_events:
        return following.look_soon(connection.organisations.all())
    project, lately = said.project.lower(), timezone.now() - following.LOOK_EVERY
    # Otherwise each event of a busy repository that is left out would list the organisation.
    asked = connection.events.filter(project=project, work=Work.ORGANISATION)
    if asked.filter(received_at__gt=lately).exists():
        return False
    followed = connection.organisations.all()
    owners = [one.pk for one in followed if project.startswith(f"{one.name.lower()}/")]
    return following.look_soon(followed.filter(pk__in=owners))
