"""What a guide claims of commits and findings is what its links open."""

import re
from datetime import timedelta

import pytest

from knowledge.queries.guide import compose
from tests.factories import WHEN, make_commit, make_finding, make_repo
from tests.written.guides import entries, titles

pytestmark = pytest.mark.django_db
REVIEWERS = ["Bo <bo@example.com>", "Bob", "Jimbo <j@example.com>", "Zoë <z@example.com>"]


def busy_history():
    for n in range(60):
        files = [("pay/tax.py", "pay/tax.pyi", "pay/vat.py")[n % 3], "payroll/tax.py"]
        sweep = [f"web/{number}.js" for number in range(60)] + ["pay/tax.py"]
        approvals = REVIEWERS[n % 4 :][: 1 if n % 5 == 0 else 2]
        make_commit(
            f"fix: round {n}",
            at=WHEN - timedelta(days=7 * n),
            author=("Al", "Alice", "Sal")[n % 3],
            author_email=f"{n % 3}@al.example",
            files=sweep if n % 7 == 0 else files,
            approvals=approvals,
            trailers=[["Reviewed-by", name] for name in approvals],
            review_status="approved",
        )
    for n in range(30):
        who = {"reviewer": ("dee", "deedee")[n % 2], "reviewer_kind": "human"}
        make_finding(f"Nit {n}", path="pay/tax.py", suppressed=n % 5 == 0, **who)


@pytest.mark.parametrize("folder", ["", "pay"])
def test_each_count_equals_the_list_that_it_opens(viewer_client, monkeypatch, folder):
    monkeypatch.setattr(compose, "RECENT_COMMITS", 25)
    monkeypatch.setattr(compose, "RECENT_FINDINGS", 10)
    busy_history()
    compared = set()
    for section in compose.guide_for(make_repo(), folder).sections:
        for item in section.items:
            if re.match(r"/(commits|findings)\?", item.url):
                listed = viewer_client.get(item.url).context["page"].paginator.count
                assert re.findall(r"\d+", item.facts)[0] == str(listed), item
                compared.add(section.key)
    assert compared >= {"conventions", "reviewers", "authors", "files"}


def test_the_usual_number_of_reviewers_opens_the_commits_with_that_many(viewer_client):
    busy_history()
    [usual] = [item for item in entries(make_repo(), "conventions") if "usual" in item.title]
    assert usual.title == "The usual number of reviewers is 2"
    assert {len(c.approvals) for c in viewer_client.get(usual.url).context["page"]} == {2}


def test_a_person_is_not_counted_with_those_of_a_similar_name(viewer_client):
    busy_history()
    people = {item.title: item.url for item in entries(make_repo(), "reviewers")}
    for name, stored in ("Bo", REVIEWERS[0]), ("Zoë", REVIEWERS[3]):
        assert all(stored in c.approvals for c in viewer_client.get(people[name]).context["page"])
    [al] = [item for item in entries(make_repo(), "authors") if item.title == "Al"]
    assert {commit.author for commit in viewer_client.get(al.url).context["page"]} == {"Al"}


def test_with_no_commits_the_hot_files_are_those_with_most_findings(viewer_client):
    for n in range(4):
        make_finding(f"Nit {n}", path="pay/tax.py", suppressed=n == 0)
    [item] = entries(make_repo(), "files")
    assert item.facts == "findings: 3"
    assert viewer_client.get(item.url).context["page"].paginator.count == 3


def test_bots_and_people_who_left_are_not_listed():
    for author, days in [("Ann", 0), ("renovate[bot]", 0), ("Gone", 800)] * 3:
        at = WHEN - timedelta(days=days)
        make_commit(author=author, author_email=f"{author}@example.com", at=at, files=["a.py"])
    assert titles(make_repo(), "authors") == ["Ann"]


def test_a_revert_is_listed_only_when_it_says_why():
    make_commit('Revert "Pool"', body="This reverts commit 0123456789abcdef0123456789abcdef.")
    why = "The cache leaked one customer's prices to another."
    make_commit('Revert "Cache"', body=f"This reverts commit 0123456.\n\n{why}")
    assert [(i.title, i.text) for i in entries(make_repo(), "setbacks")] == [
        ('Revert "Cache"', why)
    ]


def test_the_api_links_to_the_public_address(api, settings):
    settings.PUBLIC_URL = "https://reviews.example.com"
    busy_history()
    markdown = api.get("/api/v1/guide", {"repo": "shop"}).json()["markdown"]
    assert "https://reviews.example.com/commits?" in markdown
    assert "testserver" not in markdown
