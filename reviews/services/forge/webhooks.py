"""A forge's webhook only says where to look, so a lost or repeated one does no harm."""

from django.db import transaction
from django.utils import timezone

from reviews.forges.registry import FORGES
from reviews.models import Connection, Job
from reviews.services import jobs
from reviews.services.forge.threads import REPOLL_AFTER, mark


@transaction.atomic
def receive(connection: Connection, payload: object) -> None:
    hook = FORGES[connection.kind].event({}, payload)
    for repo in connection.repositories.filter(project__iexact=hook.project):
        if hook.number:
            mark(repo, [hook.number])
            requests = repo.requests.filter(number=hook.number)
            requests.update(refreshed_at=timezone.now() - REPOLL_AFTER)
        jobs.enqueue(repo, Job.Kind.SYNC)
