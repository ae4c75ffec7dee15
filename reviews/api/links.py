"""The API routes for production errors (called incidents here) and Jira tickets."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews.api.lookups import actor_of, finding_or_404, validated
from reviews.api.permissions import CanMaintain, MaintainersWrite
from reviews.domain.access import grant_of
from reviews.formats import sentry
from reviews.models import Incident, Lead, Ticket
from reviews.queries.links.tickets import Projects, reviews_of
from reviews.serializers import CommitSerializer, FindingSerializer, IncidentSerializer
from reviews.services.links import asking, incidents, tickets

MAX_FINDINGS = 1000


class LeadState(serializers.Serializer[Any]):
    """A decision about whether a finding warned of an error."""

    finding = serializers.CharField()
    state = serializers.ChoiceField(Lead.State.values)


class TicketWish(serializers.Serializer[Any]):
    """The options for creating a Jira ticket from a finding."""

    project = serializers.CharField(default="", help_text="Default: the first that is configured.")


class Incidents(generics.ListAPIView[Incident]):
    """Production errors, newest first, each with the findings that match it."""

    queryset = Incident.objects.prefetch_related("leads__finding__repo")
    serializer_class = IncidentSerializer

    @extend_schema(
        parameters=[
            OpenApiParameter("ref", description="A Sentry link or id, in place of a body.")
        ],
        request={"application/json": dict},
    )
    def post(self, request: Request) -> Response:
        """Check whether a review warned of an error. The body is a Sentry event.

        `warnings` lists the matching findings, best first. The error is stored only when a
        maintainer asks, and `stored` says whether it was.
        """
        grant = grant_of(request.user)
        if reference := request.query_params.get("ref"):
            incident = asking.about_reference_now(sentry.read_reference(reference), grant)
        else:
            body = request.stream.read(sentry.MAX_EVENT_BYTES + 1) if request.stream else b""
            incident = asking.about_event(sentry.read_event(sentry.parse(body)), grant)
        return Response(IncidentSerializer(incident).data)


class IncidentDetail(generics.RetrieveDestroyAPIView[Incident]):
    """One error. A maintainer of every repository can delete it, with its matches."""

    queryset = Incident.objects.all()
    serializer_class = IncidentSerializer
    permission_classes = [MaintainersWrite]

    def perform_destroy(self, instance: Incident) -> None:
        incidents.remove(instance, actor_of(self.request))


class Decide(APIView):
    """Confirm or dismiss the match between an error and a finding."""

    permission_classes = [CanMaintain]

    @extend_schema(request=LeadState, responses=IncidentSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Confirm or dismiss a match."""
        given = validated(LeadState, request.data)
        lead = get_object_or_404(Lead, incident=pk, finding=finding_or_404(given["finding"]))
        incidents.decide(lead, Lead.State(given["state"]), actor_of(request))
        return Response(IncidentSerializer(lead.incident).data)


class TicketDetail(APIView):
    @extend_schema(description="A Jira ticket's commits and findings.", responses=dict)
    def get(self, request: Request, key: str) -> Response:
        if not Projects().knows(key := key.upper()):
            raise NotFound("No configured Jira project has such a key.")
        reviews, known = reviews_of(key), Ticket.objects.filter(key=key).values("summary", "status")
        return Response(
            {
                "key": key,
                **(known.first() or {"summary": None, "status": None}),
                "review_status": reviews.status or None,
                "commits": CommitSerializer(reviews.commits, many=True).data,
                "findings": FindingSerializer(reviews.findings[:MAX_FINDINGS], many=True).data,
            }
        )


class CreateTicket(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(request=TicketWish, responses={202: dict})
    def post(self, request: Request, id: str) -> Response:
        """Queue the creation of a Jira ticket for the finding. Repeat the call to get its key.

        A finding gets only one ticket. If Jira refused, a repeated call tries again, in another
        project if you name one.
        """
        project = validated(TicketWish, request.data)["project"]
        wish = tickets.request_ticket(finding_or_404(id), project, actor_of(request))
        answer = {"state": wish.state, "key": wish.result or None, "error": wish.error or None}
        return Response(answer, 202)
