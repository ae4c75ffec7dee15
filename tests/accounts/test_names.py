"""A user name is the same name in any letter case, in every alphabet."""

import pytest
from django.test import Client

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from reviews.domain.access import Role

pytestmark = pytest.mark.django_db
PASSWORD = "correct horse battery"


def join(name):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return Client().post(people.invite_link(Role.VIEWER), form)


@pytest.mark.parametrize(("name", "typed"), [("Émile", "émile"), ("ольга", "ОЛЬГА"), ("Bo", "bO")])
def test_a_name_in_another_case_is_the_same_person(client, name, typed):
    join(name)
    assert "That user name is taken" in join(typed).text
    assert client.post("/login", {"username": typed, "password": PASSWORD}).status_code == 302
    assert people.find_person(typed) == User.objects.get(username=name)


def test_stored_names_that_differ_only_in_case_stay_two_people():
    # No database folds ß to ss, so each of them can hold both names.
    stored = [User.objects.create(username=name) for name in ("Strauß", "strauss")]
    assert [people.find_person(user.username) for user in stored] == stored
