"""List production errors, and tell which of them a finding had warned of."""

from collections.abc import Mapping, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.links.errors import Match
from reviews.domain.outcomes.periods import Period
from reviews.models import Commit, Incident, Lead

SHOWN_COMMITS = 20


def standing_leads() -> QuerySet[Lead]:
    """Select the matches that count. A match on the file alone counts only once it is confirmed."""
    believed = Q(state=Lead.State.PROPOSED) & ~Q(match=Match.FILE)
    return Lead.objects.filter(believed | Q(state=Lead.State.CONFIRMED))


def incidents_in(scope: Mapping[str, str], kinds: Sequence[str] = ()) -> QuerySet[Incident]:
    """List errors, each annotated with `was_flagged`.

    With `kinds`, only those kinds of reviewer count. With a repository in `scope`, only the errors
    that match its findings are listed.
    """
    leads = standing_leads().filter(incident=OuterRef("pk"))
    if kinds:
        leads = leads.filter(finding__reviewer_kind__in=kinds)
    rows: QuerySet[Incident] = Incident.objects.all()
    if repo := scope.get("repo"):
        leads = leads.filter(finding__repo__name=repo)
        rows = rows.filter(
            Exists(Lead.objects.filter(incident=OuterRef("pk"), finding__repo__name=repo))
        )
    if length := Period(scope.get("period") or Period.ALL).length:
        rows = rows.filter(occurred_at__gte=timezone.now() - length)
    rows = rows.annotate(was_flagged=Exists(leads))
    return rows.filter(Exists(leads)) if scope.get("flagged") else rows


def leads_of(incident: Incident) -> list[Lead]:
    """List an error's matches, confirmed first and dismissed last."""
    order = Lead.State.CONFIRMED, Lead.State.PROPOSED, Lead.State.DISMISSED
    if (leads := incident.unsaved_leads) is None:
        prefetch_related_objects([incident], "leads__finding__repo")
        leads = list(incident.leads.all())
    return sorted(leads, key=lambda lead: order.index(lead.state))


def caveats(incident: Incident) -> list[str]:
    """List the sentences that warn of what an answer leaves out."""
    said = []
    if incident.is_only_an_id:
        said.append(
            _(
                "Only the event's ID is known, so it was looked for in reports and commits and no "
                "code was compared. Paste the event's JSON, or connect Sentry and ask again."
            )
        )
    if not incident.is_stored:
        said.append(_("This answer was not stored."))
    return said


def spellings(event_id: str) -> list[str]:
    """List the ways to write an event ID: plain, and with dashes like a UUID."""
    cuts = 0, 8, 12, 16, 20, 32
    dashed = "-".join(event_id[cuts[n] : cuts[n + 1]] for n in range(5))
    return [event_id, dashed] if len(event_id) == 32 else [event_id]


def commits_naming(event_id: str) -> list[Commit]:
    written = Q()
    for spelling in spellings(event_id):
        written |= Q(trailers__icontains=spelling)
    return [
        commit
        for commit in Commit.objects.filter(written).select_related("repo")[:SHOWN_COMMITS]
        if any(
            key.lower() == "sentry-event-id" and event_id in value.lower().replace("-", "")
            for key, value in commit.trailers
        )
    ]


def why(lead: Lead) -> str:
    """Explain in a sentence why a finding matches the error."""
    reasons: dict[str, str] = {
        Match.NAMED: _("The finding's report or commit names this event."),
        Match.LINE: _("The stack runs through the flagged lines, at %(place)s."),
        Match.EDITED: _(
            "The flagged lines were edited since, and the stack runs through what replaced "
            "them, at %(place)s."
        ),
        Match.NEAR: _("The stack runs close to the flagged lines, at %(place)s."),
        Match.FILE: _("Only the file is the same: the stack has %(place)s."),
    }
    return reasons[lead.match] % {"place": lead.place}
