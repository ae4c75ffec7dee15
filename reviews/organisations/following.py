"""Follow an organisation: preview it, add its repositories, and look again from time to time."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.forges.client import Project
from reviews.models import Connection, Organisation
from reviews.organisations.adding import carry_out
from reviews.organisations.choices import Choices, checked_owner
from reviews.organisations.plan import Entry, make_plan
from reviews.services import audit, connections, jobs
from reviews.services.locks import ORGANISATIONS, exclusively

log = logging.getLogger(__name__)

LOOK_EVERY = timedelta(minutes=15)


def teams() -> QuerySet[Any]:
    """All teams. The model is looked up indirectly, because `reviews` cannot import `ocr_web`."""
    return apps.get_model("teams", "Team").objects.all()


def organisation_of(connection: Connection, name: str) -> Organisation:
    """The followed organisation of this name, or else a new one that is not saved yet."""
    name = checked_owner(name)
    rows = Organisation.objects.filter(connection=connection.pk or 0, name__iexact=name)
    found = rows.first() or Organisation(name=name)
    found.connection = connection
    return found


def projects_of(organisation: Organisation) -> list[Project]:
    client = connections.forge_client
    with connections.calling(organisation.connection, client, may_be_missing=True) as forge:
        return forge.projects(organisation.name)


def preview(
    organisation: Organisation, choices: Choices, projects: Sequence[Project]
) -> list[Entry]:
    return make_plan(organisation.connection, organisation.name, choices, projects)


def follow(
    organisation: Organisation,
    choices: Choices,
    projects: Sequence[Project],
    actor: str,
    queue_syncs: bool = True,
) -> list[Entry]:
    """Save the choices, and add the repositories that match them.

    A command passes `queue_syncs=False`, because it syncs them itself.
    """
    with exclusively(ORGANISATIONS):
        organisation = organisation_of(organisation.connection, organisation.name)
        _save(organisation, choices, actor)
        return _bring_in(organisation, projects, actor, queue_syncs)


@transaction.atomic
def _save(organisation: Organisation, choices: Choices, actor: str) -> None:
    organisation.include, organisation.exclude = list(choices.include), list(choices.exclude)
    organisation.with_archived, organisation.with_forks = choices.with_archived, choices.with_forks
    organisation.access, organisation.ci_artifacts = choices.access, list(choices.ci_artifacts)
    organisation.due_at = timezone.now() + LOOK_EVERY
    organisation.save()
    organisation.teams.set(teams().filter(pk__in=choices.team_ids))
    parts = [
        f"{organisation.connection}: {organisation}, access {choices.access}",
        *(f"team {team}" for team in organisation.teams.all()),
        *(f"include {pattern}" for pattern in choices.include),
        *(f"exclude {pattern}" for pattern in choices.exclude),
        *["archived"] * choices.with_archived,
        *["forks"] * choices.with_forks,
    ]
    audit.log(actor, "connection.follow", ", ".join(parts))


def _bring_in(
    organisation: Organisation, projects: Sequence[Project], actor: str, queue_syncs: bool
) -> list[Entry]:
    plan = preview(organisation, organisation.choices, projects)
    carry_out(organisation, plan, actor, queue_syncs)
    Organisation.objects.filter(pk=organisation.pk).update(checked_at=timezone.now(), last_error="")
    return plan


@transaction.atomic
def stop(organisation: Organisation, actor: str) -> None:
    """Stop following an organisation. Its repositories stay, and are still synced."""
    audit.log(actor, "connection.unfollow", f"{organisation.connection}: {organisation}")
    organisation.delete()


def look_again(organisation: Organisation, queue_syncs: bool = True) -> list[Entry]:
    """Add the organisation's new repositories. An error is stored for its page, and raised."""
    row = Organisation.objects.filter(pk=organisation.pk)
    try:
        projects = projects_of(organisation)
        with exclusively(ORGANISATIONS):
            # The filter may have been changed, or dropped, while the forge was answering.
            current = row.filter(connection__base_url=organisation.connection.base_url).first()
            actor = f"following {organisation}"
            return _bring_in(current, projects, actor, queue_syncs) if current else []
    except UserError as error:
        row.update(last_error=str(error))
        raise


def due() -> QuerySet[Organisation]:
    """The organisations to check now, including any scheduled before the clock was set back."""
    now = timezone.now()
    is_due = Q(due_at__lte=now) | Q(due_at__gt=now + LOOK_EVERY + jobs.CLOCK_SKEW)
    return Organisation.objects.filter(is_due).exclude(connection__blocked_until__gt=now)


def look_soon(organisations: QuerySet[Organisation]) -> bool:
    """Schedule an immediate check of these organisations. Returns False if there are none."""
    if found := organisations.update(due_at=timezone.now()):
        transaction.on_commit(jobs.wake_worker)
    return bool(found)


def look_if_due(pk: int) -> None:
    """Check one organisation for new repositories, if that is due.

    The next time is stored first. So only one worker takes the check, and a webhook that arrives
    during it is not lost.
    """
    if not due().filter(pk=pk).update(due_at=timezone.now() + LOOK_EVERY):
        return
    for organisation in Organisation.objects.filter(pk=pk).select_related("connection"):
        try:
            look_again(organisation)
        except UserError as error:
            log.warning("The repositories of %s could not be listed: %s", organisation, error)
            if until := organisation.connection.blocked_until:
                Organisation.objects.filter(pk=pk, due_at__gt=until).update(due_at=until)
