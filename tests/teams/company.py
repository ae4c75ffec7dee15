"""Make people, teams and repositories, and use the pages about them as a browser would."""

import re
from html import unescape
from html.parser import HTMLParser
from io import StringIO

from django.core.management import call_command
from django.test import Client

from ocr_web.accounts.models import User
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.models import AuditEntry, Repository
from tests.factories import make_repo


def restricted(name):
    return make_repo(name, is_restricted=True)


def make_person(name, role="viewer", limit=None):
    person = User.objects.create(username=name, role=role)
    if limit is not None:
        person.save_limit(frozenset(repo.pk for repo in limit))
    return person


def make_team(name, role="viewer", people=(), repos=(), by_sign_on=()):
    team = Team.objects.create(name=name, role=role)
    team.repos.set(repos)
    for person in *people, *by_sign_on:
        Membership.objects.create(team=team, user=person, by_sign_on=person in by_sign_on)
    return team


def logged_in(person):
    client = Client()
    client.force_login(person)
    return client


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def repos_of(caller, role=Role.VIEWER):
    """The names of the repositories in which a person or a token has this role now."""
    grant = type(caller).objects.get(pk=caller.pk).grant
    return [repo.name for repo in Repository.objects.all() if grant.allows_in(role, repo.pk)]


def words(answer):
    """The text of a page, without the frame that every page has."""
    main = re.search(r"<main.*</main>", answer.text, re.S)[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", main)).split())


def logged(prefix):
    entries = AuditEntry.objects.filter(action__startswith=prefix).order_by("pk")
    return list(entries.values_list("actor", "action", "detail"))


def run(*arguments, **options):
    """What a command printed, and its warnings."""
    out, err = StringIO(), StringIO()
    call_command(*arguments, stdout=out, stderr=err, **options)
    return out.getvalue().strip(), err.getvalue()


class Form(HTMLParser):
    """The form that posts to `action`, as it was drawn when the page was opened."""

    def __init__(self, client, page, action=None, html=None):
        super().__init__()
        self.client, self.action, self.values = client, action or page, {}
        self._is_inside, self._select = False, ""
        self.feed(html or client.get(page).text)

    @classmethod
    def undo_in(cls, client, answer):
        html = re.search(r'<form method="post" action="([^"]*)" data-undo>.*?</form>', answer.text)
        return cls(client, html[1], html=html[0])

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form":
            self._is_inside = (given.get("method"), given.get("action")) == ("post", self.action)
        elif not self._is_inside or "disabled" in given:
            return
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and ("selected" in given or self._select not in self.values):
            self.values[self._select] = [given["value"]]
        elif tag == "input" and "name" in given:
            is_sent = given["type"] not in ("checkbox", "radio") or "checked" in given
            self.values.setdefault(given["name"], []).extend([given.get("value", "")] * is_sent)

    def tick(self, name, *rows):
        self.values[name] += [str(row.pk) for row in rows]
        return self

    def untick(self, name, *rows):
        for row in rows:
            self.values[name].remove(str(row.pk))
        return self

    def send(self, **typed):
        return self.client.post(self.action, self.values | typed, follow=True)
