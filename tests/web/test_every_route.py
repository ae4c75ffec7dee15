"""Every route answers as `routes.py` says, in English and in Chinese."""

import re
from urllib.parse import urlsplit

import pytest
from django.db import transaction

from tests.web import routes as expected
from tests.web.routes import url_of
from tests.web.site import routes

WHOLE_PAGES = [*expected.PAGES, *expected.CONFIRMATIONS]
HOSTILE = '"><script>alert(1)</script> [x](javascript:alert(1)) <img src=x> {{ 7|add:7 }}'
# A template tag or a placeholder of a translation that reached the reader as it was written.
UNFILLED = re.compile(r"\{%|\{#|%\(\w+\)[sd]")


@pytest.fixture
def get(admin_client):
    """A GET that leaves nothing behind, and that answers a crash with 500 as a server does."""
    admin_client.raise_request_exception = False

    def answer_to(url, language="en"):
        with transaction.atomic():
            answer = admin_client.get(url, headers={"Accept-Language": language})
            transaction.set_rollback(True)
        return answer

    return answer_to


def content_type(answer):
    return answer["Content-Type"].partition(";")[0]


def fault_of_page(answer, language):
    if answer.status_code != 200:
        return f"status {answer.status_code} {answer.get('Location', '')}"
    if f'<html lang="{language}"' not in answer.text:
        return f"not a whole page in {language}"
    if not re.search(r"<h1[^>]*>\s*(?!</h1>)\S", answer.text):
        return "no heading"
    if "default-src 'self'" not in answer["Content-Security-Policy"]:
        return "no content security policy"
    if found := UNFILLED.search(answer.text):
        return f"shows {found[0]}"
    if found := re.search(r'<script>alert|<img src=x|href="javascript', answer.text):
        return f"a user's text became markup: {found[0]}"
    return None


def test_every_route_is_in_exactly_one_list():
    listed = [*WHOLE_PAGES, *expected.FRAGMENTS, *expected.JSON, *expected.WRITE_ONLY]
    listed += [*expected.DOWNLOADS, *expected.REDIRECTS, *expected.REFUSALS]
    assert set(routes()) - set(listed) == set(), "Add these routes to tests/web/routes.py."
    assert sorted(listed) == sorted(routes())
    assert set(expected.QUERIES) <= set(listed)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_page_renders_and_keeps_hostile_text_as_text(make_site, get, language):
    site = make_site(HOSTILE)
    answers = {route: get(url_of(route, site), language) for route in WHOLE_PAGES}
    faults = {route: fault_of_page(answer, language) for route, answer in answers.items()}
    assert {route: fault for route, fault in faults.items() if fault} == {}
    assert sum("&lt;script&gt;alert" in answer.text for answer in answers.values()) > 30

    for route in expected.FRAGMENTS:
        answer = get(url_of(route, site), language)
        assert (answer.status_code, content_type(answer)) == (200, "text/html"), route
        assert not re.search("<html|<script>alert|<img src=x", answer.text), route


def test_every_other_route_answers_as_listed(make_site, get):
    site = make_site()

    def answers(listed, read):
        return {route: read(get(url_of(route, site))) for route in listed}

    def status_and_type(answer):
        return answer.status_code, content_type(answer)

    def status_and_target(answer):
        return answer.status_code, urlsplit(answer.get("Location", "")).path

    files = dict.fromkeys(expected.JSON, "application/json") | expected.DOWNLOADS
    assert answers(files, status_and_type) == {route: (200, kind) for route, kind in files.items()}
    assert answers(expected.REDIRECTS, status_and_target) == {
        route: (302, site.fill_in(target)) for route, target in expected.REDIRECTS.items()
    }
    statuses = dict.fromkeys(expected.WRITE_ONLY, 405) | expected.REFUSALS
    assert answers(statuses, lambda answer: answer.status_code) == statuses
