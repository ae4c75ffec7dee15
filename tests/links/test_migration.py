"""What an earlier release stored about errors and tickets is read rightly after an upgrade."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from reviews.models import Incident
from reviews.services.links.deliver import deliver_due
from tests.factories import WHEN, make_finding

pytestmark = pytest.mark.django_db


def test_stored_ids_lose_their_date_and_created_tickets_are_listed(jira, viewer_client):
    Incident.objects.create(event_id="a" * 32, occurred_at=WHEN)
    Incident.objects.create(event_id="b" * 32, occurred_at=WHEN, title="KeyError")
    deliveries, filed, unanswered = jira.connect().deliveries, make_finding(), make_finding()
    wish = {"kind": "ticket_create", "payload": {"project": "SHOP"}, "attempts": 1}
    deliveries.create(**wish, subject=filed.id, finding=filed, state="done", result="SHOP-7")
    deliveries.create(**wish, subject=unanswered.id, finding=unanswered)
    migration = import_module("reviews.migrations.0006_links")
    migration.describe_stored_rows(apps, SimpleNamespace(connection=connection))
    deliver_due()
    assert dict(Incident.objects.values_list("title", "has_time")) == {"": False, "KeyError": True}
    assert "/tickets/SHOP-7" in viewer_client.get("/tickets").text
    assert (len(jira.sent("search")), jira.created) == (1, [])


def test_a_stored_error_that_is_dated_in_the_future_loses_its_date():
    Incident.objects.create(event_id="a", occurred_at=WHEN.replace(year=2099), title="KeyError")
    migration = import_module("reviews.migrations.0006_links")
    migration.describe_stored_rows(apps, SimpleNamespace(connection=connection))
    incident = Incident.objects.get()
    assert not incident.has_time and incident.occurred_at.year < 2099
