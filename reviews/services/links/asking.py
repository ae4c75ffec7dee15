"""Answer "were we warned?" for one person or token, within what they may see and change.

Errors are shared between repositories, and the Sentry connection reads them all. So a caller who
sees only some repositories is shown an error from Sentry only if it matches one of theirs.
"""

from copy import copy

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from reviews.domain.access import Grant, Role
from reviews.domain.errors import UserError
from reviews.domain.links.errors import ErrorEvent
from reviews.formats.sentry import Reference
from reviews.models import Delivery, Incident
from reviews.scoping import current
from reviews.services.links import incidents


def _keeps_any(grant: Grant) -> bool:
    """Say whether the caller maintains every repository, and so may store any error."""
    return grant.allows_in(Role.MAINTAINER, None)


def about_event(event: ErrorEvent, grant: Grant) -> Incident:
    """Match a pasted event. It needs no hiding, since the caller already has its contents."""
    if _keeps_any(grant):
        return incidents.investigate(event, actor=grant.actor)
    return _kept_if_theirs(incidents.consider(event), grant)


def about_reference(reference: Reference, grant: Grant) -> Incident | Delivery:
    """Look up a link or an ID. If Sentry must be called, return the queued call for `answer_to`."""
    found = incidents.look_up(reference, grant.actor, _keeps_any(grant))
    return found if isinstance(found, Delivery) else _shown(found, grant)


def about_reference_now(reference: Reference, grant: Grant) -> Incident:
    return _shown(incidents.look_up_now(reference, grant.actor, _keeps_any(grant)), grant)


def answer_to(delivery: Delivery, grant: Grant) -> Incident | None:
    found = incidents.answer_to(delivery)
    return found and _shown(found, grant)


def again(incident: Incident, grant: Grant) -> Incident:
    """Match a stored error again.

    Matches are saved only in repositories that the caller maintains.
    """
    stored = Incident.objects.filter(pk=incident.pk)
    with current.acting_as(grant, Role.MAINTAINER):
        is_theirs = stored.exists()
        if is_theirs:
            incidents.match(incident)
    return incident if is_theirs and stored.exists() else incidents.reconsider(incident)


def _shown(found: Incident, grant: Grant) -> Incident:
    is_matched = any(not lead.is_weak for lead in found.unsaved_leads or ())
    if not (found.pk or found.is_only_an_id or is_matched or current.sees_everything()):
        raise UserError(
            _(
                "That error matches no finding in your repositories, so it is not shown. If you "
                "can open it in Sentry, paste its JSON here."
            )
        )
    return found if _keeps_any(grant) else _kept_if_theirs(found, grant)


def _kept_if_theirs(answer: Incident, grant: Grant) -> Incident:
    """Store a new error if it strongly matches a repository that the caller maintains.

    This is for callers who do not maintain every repository. They never replace a stored error.
    """
    if answer.pk:
        stored = Incident.objects.get(pk=answer.pk)
        is_same = (stored.frames, stored.commit) == (answer.frames, answer.commit)
        return again(stored, grant) if is_same else answer
    strong = (lead for lead in answer.unsaved_leads or () if not lead.is_weak)
    if not any(grant.allows_in(Role.MAINTAINER, lead.finding.repo_id) for lead in strong):
        return answer
    stored = copy(answer)
    stored.unsaved_leads = None
    try:
        with transaction.atomic():
            stored.save()
    except IntegrityError:
        return answer
    with current.everything():
        incidents.match(stored)
    # A hidden repository with a closer path would otherwise push the caller's own matches out.
    return incidents.match(stored)
