"""A restricted repository leaves no trace for an outsider: not a word, and not a count."""

import difflib
import json
import re

import pytest
from django.apps import apps
from django.db import transaction

from knowledge.services.indexing import catch_up
from reviews.domain.access import Role
from reviews.models import Delivery, Incident, Repository
from reviews.scoping.rows import InScope, Scoped
from reviews.services import repositories
from tests.scoping import scenes, walking
from tests.scoping.scenes import CANARY, bearer, person

pytestmark = pytest.mark.django_db

# Tables that lead to a repository, and why they have no scope of their own.
UNSCOPED = {
    "accounts.Token": "It is looked up to learn who the caller is. Its page lists one's own.",
}


@pytest.fixture(autouse=True)
def world():
    return scenes.company()


def leads_to_a_repository(model, seen=()):
    keys = [field for field in model._meta.concrete_fields if field.is_relation]
    onward = {key.related_model for key in keys} - {model, *seen}
    return model is Repository or any(leads_to_a_repository(m, (*seen, model)) for m in onward)


def test_every_table_with_a_repositorys_data_is_scoped_and_has_a_canary(world):
    owned = {model for model in apps.get_models() if leads_to_a_repository(model)}
    assert {m._meta.label for m in owned if not issubclass(m, Scoped)} == UNSCOPED.keys()
    for model in scenes.scoped_models():
        assert all(isinstance(manager, InScope) for manager in model._meta.managers), model
    own, others = (
        scenes.rows_of(world[1].repo),
        scenes.rows_of(Repository.objects.get(name="empty")),
    )
    assert [label for label in own if own[label] == others[label]] == []


def erase(vault):
    vault.team.delete()
    repositories.remove(vault.repo)
    Incident.objects.filter(title=CANARY).delete()
    Delivery.objects.filter(error=CANARY).delete()
    catch_up()


def without_new_ids(answer):
    """PostgreSQL does not give a rolled-back row's id out again."""
    status, text = answer
    return status, re.sub(r'(?<="id":)\d+|(?<=/)\d+\b', "", text) if status in (201, 302) else text


def walk(client, asked):
    return [without_new_ids(walking.answer_to(client, *request)) for request in asked]


@pytest.mark.parametrize("caller", ["person", "token"])
def test_an_outsider_gets_the_same_answers_as_if_the_repository_did_not_exist(world, caller):
    shop, vault = world
    asked = list(walking.requests(shop, vault))
    if caller == "person":
        client = person("outsider", Role.MAINTAINER, shop.team)
    else:
        client = bearer("limited", repos=[shop.repo])
        asked = [request for request in asked if request[1].startswith("/api/")]
        asked += walking.tool_calls(client, shop, vault)
    # Looking at a ticket asks Jira about it, once.
    client.get("/tickets/PAY-1")
    before = walk(client, asked)
    assert sum(status == 200 and "pelican" in text for status, text in before) > 50
    leaks = [
        (request, secret)
        for request, (_, text) in zip(asked, before, strict=True)
        for secret in (CANARY, vault.finding.id, vault.sha)
        if secret in text.lower() and secret not in json.dumps(request)
    ]
    assert leaks == []

    erase(vault)
    differences = [
        f"{request[:2]}\n{difference(one, other)}"
        for request, one, other in zip(asked, before, walk(client, asked), strict=True)
        if one != other
    ]
    assert not differences, "\n".join(differences)


def difference(*answers):
    lines = (re.split(r"\n|(?<=[>,])", f"{status}\n{text}") for status, text in answers)
    return "\n".join(difflib.unified_diff(*lines, n=1, lineterm=""))


def test_the_same_walk_finds_the_canary_for_a_member_of_the_team(world):
    """Otherwise the test above could pass by asking the wrong questions."""
    shop, vault = world
    member = person("member", Role.VIEWER, vault.team)
    agent = bearer("agent", Role.VIEWER, owner=member.user)
    reads = [r for r in walking.requests(shop, vault) if r[0] == "GET" and r[1].endswith("?")]
    calls = list(walking.tool_calls(agent, shop, vault))
    # The selector names the repository on every page, which would prove nothing.
    echo = re.compile(rf"<option.*?</option>|{scenes.HIDDEN}")
    found = {
        fields["params"]["name"] if fields else address
        for client, asked in ((member, reads), (agent, calls))
        for method, address, fields in asked
        if CANARY not in json.dumps(fields)
        and CANARY in echo.sub("", walking.answer_to(client, method, address, fields)[1])
    }
    assert found >= {"search", "finding", "/findings?", "/errors?", "/tickets?", "/health?"}
    assert len(found) > 40


def test_a_maintainer_elsewhere_changes_nothing_in_a_repository_that_they_only_read(world):
    vault = world[1]
    vault.team.role = Role.VIEWER
    vault.team.save()
    reader = person("reader", Role.MAINTAINER, vault.team)
    asked = [w for path, _ in walking.addresses(vault) for w in walking.writes_to(path, vault)]
    before = scenes.rows_of(vault.repo)

    def changes_made_by(client):
        for request in asked:
            with transaction.atomic():
                status = walking.send(client, *request).status_code
                # This also holds the base, which every repository inherits.
                if status < 400 and scenes.rows_of(vault.repo) != before:
                    yield request[:2]
                transaction.set_rollback(True)

    assert list(changes_made_by(reader)) == []
    vault.team.role = Role.MAINTAINER
    vault.team.save()
    assert len(list(changes_made_by(reader))) > 20
