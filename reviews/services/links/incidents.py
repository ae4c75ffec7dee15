"""Take in production errors, match them to findings, and link back to Sentry."""

import re
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.dates import CLOCK_SKEW
from reviews.domain.errors import UserError
from reviews.domain.links.errors import ErrorEvent
from reviews.formats.sentry import Reference, read_event
from reviews.models import Connection, Delivery, Incident, Lead
from reviews.queries.links.matching import matches
from reviews.scoping import current
from reviews.services import audit, outbox
from reviews.services.connections import calling, sentry_client

Kind = Delivery.Kind


def investigate(
    event: ErrorEvent, connection: Connection | None = None, actor: str = audit.OPERATOR
) -> Incident:
    """Store the event and its matches. Changing a stored event is audited."""
    return match(_store(event, connection, actor))


def consider(event: ErrorEvent, connection: Connection | None = None) -> Incident:
    """Match an event as `investigate` does, but store and change nothing."""
    stored = Incident.objects.filter(event_id=event.event_id).first()
    incident = stored or Incident(occurred_at=timezone.now(), has_time=False)
    for name, value in _columns(event, connection).items():
        setattr(incident, name, value)
    return reconsider(incident)


def reconsider(incident: Incident) -> Incident:
    """Match an error as `match` does, but store and change nothing."""
    rows = Lead.objects.filter(incident=incident.pk).exclude(state=Lead.State.PROPOSED)
    leads = {lead.finding_id: lead for lead in rows.select_related("finding__repo")}
    for rank, entry in enumerate(matches(incident)):
        lead = leads.setdefault(entry.finding.id, Lead(finding=entry.finding))
        lead.match, lead.place, lead.rank = entry.match, entry.place, rank
    incident.unsaved_leads = sorted(leads.values(), key=lambda lead: lead.rank)
    incident.matched_at = timezone.now()
    return incident


def _columns(event: ErrorEvent, connection: Connection | None) -> dict[str, Any]:
    """Return only the fields that the event has, so that a sparser copy erases nothing."""
    given = event.model_dump(exclude_defaults=True)
    if event.frames:
        given["frames"] = list(given["frames"])
    if event.occurred_at and event.occurred_at <= timezone.now() + CLOCK_SKEW:
        given["has_time"] = True
    else:
        # A date in the future comes from a wrong clock, so it says nothing about the time.
        given.pop("occurred_at", None)
    if connection:
        given["connection_id"] = connection.pk
    if connection and event.issue_id.isdecimal():
        organization = connection.options["organization"]
        given["url"] = (
            f"{connection.base_url}/organizations/{organization}/issues/{event.issue_id}/"
        )
    return given


@transaction.atomic
def _store(event: ErrorEvent, connection: Connection | None, actor: str) -> Incident:
    given = _columns(event, connection)
    first = {"occurred_at": timezone.now(), "has_time": False} | given
    rows = Incident.objects.select_for_update()
    incident = rows.get_or_create(first, event_id=event.event_id)[0]
    if changed := [name for name, value in given.items() if getattr(incident, name) != value]:
        rows.filter(pk=incident.pk).update(**given)
        incident.refresh_from_db()
        audit.log(actor, "error.replace", f"{incident.event_id}: {', '.join(changed)}")
    return incident


@transaction.atomic
def remove(incident: Incident, actor: str) -> None:
    """Delete an error and its matches. The findings stay, and nothing changes in Sentry."""
    current.demand_everything()
    audit.log(actor, "error.remove", f"{incident.event_id} {incident.title}".strip())
    Delivery.objects.filter(kind=Kind.ERROR_READ, result=str(incident.pk)).delete()
    Delivery.objects.filter(kind=Kind.ERROR_LINK, payload__url=_address(incident)).delete()
    incident.delete()


def _address(incident: Incident) -> str:
    return settings.LINK_URL + incident.get_absolute_url()


def match(incident: Incident) -> Incident:
    """Find and store an error's matches, within the scope. Confirmed and dismissed matches stay."""
    found, repos = matches(incident), current.visible()
    # A new error is in nobody's scope until its matches are written.
    with transaction.atomic(), current.everything():
        incident.matched_at = timezone.now()
        incident.save(update_fields=["matched_at"])
        stale = incident.leads.exclude(finding__in=[entry.finding for entry in found])
        stale = stale if repos is None else stale.filter(finding__repo__in=repos)
        stale.filter(state=Lead.State.PROPOSED).delete()
        for rank, entry in enumerate(found):
            values = {"match": entry.match, "place": entry.place, "rank": rank}
            if not incident.leads.filter(finding=entry.finding).update(**values):
                incident.leads.create(finding=entry.finding, **values)
    return incident


def _sentry_for(organization: str = "") -> Connection | None:
    usable = list(Connection.objects.filter(kind=Connection.Kind.SENTRY).exclude(sealed_secret=""))
    named = [sentry for sentry in usable if sentry.options["organization"] == organization]
    return next(iter(named or usable), None)


def look_up_now(reference: Reference, actor: str = audit.OPERATOR, keep: bool = True) -> Incident:
    """Find and match an error, calling Sentry if needed. Without `keep`, nothing is stored."""
    found = _known(reference, keep)
    if isinstance(found, Incident):
        return found
    event = _fetched(found, reference)
    return investigate(event, found, actor) if keep else consider(event, found)


def look_up(
    reference: Reference, actor: str = audit.OPERATOR, keep: bool = True
) -> Incident | Delivery:
    """As `look_up_now`, but a call to Sentry is queued, and its row is returned."""
    found = _known(reference, keep)
    if isinstance(found, Incident):
        return found
    kind = Kind.ERROR_READ if keep else Kind.ERROR_ASK
    with transaction.atomic():
        delivery = outbox.once(found, kind, f"{reference.kind} {reference.id}")
        outbox.again(Delivery.objects.filter(pk=delivery.pk), payload={"actor": actor})
    return delivery


def answer_to(delivery: Delivery) -> Incident | None:
    """What a finished look-up found, unless that error has been deleted since."""
    if delivery.kind == Kind.ERROR_ASK:
        return consider(ErrorEvent.model_validate_json(delivery.result), delivery.connection)
    return Incident.objects.filter(pk=delivery.result).first()


def _known(reference: Reference, keep: bool) -> Incident | Connection:
    """Return the error if Sentry need not be called, and otherwise the connection to call."""
    sentry = _sentry_for(reference.organization)
    column = "event_id" if reference.kind == "event" else "issue_id"
    known = Incident.objects.filter(**{column: reference.id}).first()
    if known and (not sentry or (known.frames and reference.kind == "event")):
        return match(known) if keep else reconsider(known)
    if sentry:
        return sentry
    if reference.kind != "event":
        raise UserError(_("Sentry is not connected. Paste the event's JSON, or its ID."))
    # An id that no review names says nothing about an error, so it is not worth a row.
    answer = consider(event := ErrorEvent(event_id=reference.id))
    return investigate(event) if keep and answer.unsaved_leads else answer


@transaction.atomic
def receive(connection: Connection, payload: Any) -> None:
    """Handle a Sentry webhook, leaving slow work to a worker. One event is kept for each issue."""
    match payload:
        case {"data": {"issue": {"id": str() | int() as id}}, "action": "created" | "unresolved"}:
            if re.fullmatch(r"[0-9]{1,20}", str(id)) and connection.sealed_secret:
                outbox.once(connection, Kind.ERROR_READ, f"issue {id}")
        case {"data": {"error": dict()} | {"event": dict()}}:
            event = read_event(payload)
            if not event.issue_id or not Incident.objects.filter(issue_id=event.issue_id).exists():
                stored = _store(event, connection, connection.name)
                # With its row's id, an error that was deleted and came back is matched again.
                outbox.latest(connection, Kind.ERROR_MATCH, stored.event_id, {"id": stored.pk})


@transaction.atomic
def decide(lead: Lead, state: Lead.State, actor: str) -> None:
    """Confirm, dismiss or reset a match.

    Confirming also queues a link from the Sentry issue, if the connection has an installation ID.
    """
    lead.state, lead.decided_by = state, "" if state == Lead.State.PROPOSED else actor
    lead.save(update_fields=["state", "decided_by"])
    incident, finding = lead.incident, lead.finding
    audit.log(actor, "error.decide", f"{state}: {finding.id} {incident.event_id}", finding.repo)
    sentry = incident.connection or _sentry_for()
    is_linkable = sentry and sentry.options["installation"] and incident.issue_id.isdecimal()
    if sentry and is_linkable and state == Lead.State.CONFIRMED:
        link = {"url": _address(incident), "project": finding.repo.name, "identifier": finding.id}
        outbox.latest(sentry, Kind.ERROR_LINK, incident.issue_id, link)


def reference_of(delivery: Delivery) -> Reference:
    """Read what a queued look-up asks Sentry for. Its subject is `KIND ID`, as in `issue 77`."""
    kind, _space, id = delivery.subject.partition(" ")
    return Reference(kind, id)


def fetch(delivery: Delivery) -> str:
    sentry = delivery.recipient
    event = _fetched(sentry, reference_of(delivery))
    return str(investigate(event, sentry, delivery.payload.get("actor", sentry.name)).pk)


def fetch_for_viewer(delivery: Delivery) -> str:
    """Fetch an event without storing an error. The waiting page reads it from the delivery."""
    event = _fetched(delivery.recipient, reference_of(delivery))
    return event.model_dump_json(exclude_defaults=True)


def _fetched(connection: Connection, reference: Reference) -> ErrorEvent:
    with calling(connection, sentry_client, may_be_missing=True) as sentry:
        answer = sentry.event(reference.kind, reference.id)
    return read_event(answer)


def match_stored(delivery: Delivery) -> None:
    for incident in Incident.objects.filter(event_id=delivery.subject):
        match(incident)


def link(delivery: Delivery) -> None:
    with calling(delivery.recipient, sentry_client) as sentry:
        sentry.link(delivery.subject, **delivery.payload)
