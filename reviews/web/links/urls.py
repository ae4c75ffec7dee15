"""The routes of the Errors and Tickets pages."""

from django.urls import path

from reviews.web.links import incidents, tickets
from reviews.web.sources import connections

urlpatterns = [
    path("errors", incidents.index, name="incidents"),
    path("errors/<int:pk>", incidents.detail, name="incident"),
    path("errors/<int:pk>/remove", incidents.remove, name="incident-remove"),
    path("errors/lookups/<int:pk>", incidents.wait, name="incident-wait"),
    path("errors/matches/<int:pk>", incidents.decide, name="incident-decide"),
    path("connections/discard", connections.discard, name="connection-discard"),
    path("tickets", tickets.index, name="tickets"),
    path("tickets/<slug:key>", tickets.detail, name="ticket"),
    path("findings/<slug:finding_id>/ticket", tickets.create, name="finding-ticket"),
]
