"""A production error quotes code, so it is shown only to those whose repository it matches."""

import json

import pytest

from reviews.models import Incident, Lead
from reviews.services.links.deliver import deliver_due
from tests.links.fakes import EVENT_ID
from tests.scoping import scenes
from tests.scoping.scenes import CANARY, Role, bearer, event, person

pytestmark = pytest.mark.django_db


@pytest.fixture
def world():
    shop, vault = scenes.company()
    scenes.Delivery.objects.all().delete()
    return shop, vault


def paste(client, body):
    return client.post("/api/v1/incidents", json.dumps(body), "application/json").json()


def test_an_error_that_matches_nothing_is_for_those_who_see_everything(world, admin_client):
    member = person("member", Role.VIEWER, world[1].team)
    for client, ids in (member, "12"), (person("outsider"), "1"), (admin_client, "123"):
        found = client.get("/api/v1/incidents").json()["results"]
        assert sorted(error["event_id"][0] for error in found) == list(ids)


def test_a_weak_match_does_not_let_an_outsider_confirm_their_way_in(world):
    shop, vault = world
    lead = Lead.objects.get(finding=shop.finding, match="file")
    outsider = person("outsider", Role.MAINTAINER)
    assert outsider.post(f"/errors/matches/{lead.pk}", {"state": "confirmed"}).status_code == 404
    body = json.dumps({"finding": shop.finding.id, "state": "confirmed"})
    path = f"/api/v1/incidents/{vault.rows['errors'].pk}/matches"
    assert outsider.post(path, body, "application/json").status_code == 404


def test_a_teams_maintainer_stores_their_own_errors_and_replaces_none(world):
    shop, vault = world
    agent = bearer("agent", repos=[shop.repo])
    assert paste(agent, event("5" * 32, "pelican"))["stored"]
    assert not paste(agent, event("6" * 32, "elsewhere"))["stored"]
    hidden = vault.rows["errors"]
    answer = paste(agent, event(hidden.event_id, "pelican"))
    assert not answer["stored"] and CANARY not in json.dumps(answer)
    assert Incident.objects.get(pk=hidden.pk).frames == hidden.frames
    assert agent.delete(f"/api/v1/incidents/{shop.rows['errors'].pk}").status_code == 403


def test_sentrys_token_does_not_read_a_hidden_repositorys_error_for_an_outsider(world, sentry):
    sentry.connect()
    sentry.event = event(EVENT_ID, CANARY)
    outsider, member = person("outsider"), person("member", Role.VIEWER, world[1].team)
    refusal = outsider.post(f"/api/v1/incidents?ref={EVENT_ID}")
    # Its stack has `cart.py`, as a finding in the open repository does, but in another folder.
    assert (refusal.status_code, CANARY in refusal.text) == (400, False)

    waiting = member.post("/errors", {"error": EVENT_ID}).url
    deliver_due()
    assert outsider.get(waiting).status_code == 404
    assert CANARY in member.get(waiting, follow=True).text
    assert Incident.objects.filter(event_id=EVENT_ID).exists()
