"""Edits on a real history, through what rewrites it."""

import json

import pytest

from knowledge import agents
from knowledge.queries.guide.compose import guide_for
from ocr_web.operations.backup import back_up
from ocr_web.operations.restore import restore
from reviews.services.collect.merge import absorb
from reviews.services.sync import rebuild_repository
from tests.factories import make_finding, make_repo
from tests.reports import upload
from tests.threads import comment, reply

MONEY = "Money amounts must never be stored as floats, because rounding loses cents."
LOGS = "Never write access tokens to the log, because support staff can read it."
RULES = (
    "store money in a `float`",
    "log passwords with `print`",
    "call `eval` on request input",
    "edit a merged migration in `db/`",
    "catch `BaseException` inside workers",
    "import `settings` from domain modules",
    "commit generated files under `dist/`",
    "use `sleep` to wait during tests",
)


def raise_in(pulls, rule):
    for n in pulls:
        place = {"pull": n, "path": f"pay/part{n}.py"}
        said = comment(n, rule, "bo", **place), reply(n + 30, "Fixed, thanks", to=n, **place)
        upload(json.dumps(said))


def asked_for():
    sections = {section["key"]: section["items"] for section in agents.guide("shop")["sections"]}
    return sections.get("flagged", [])


def edit(api, start, **wish):
    [key] = (item["key"] for item in asked_for() if item["title"].startswith(start))
    api.post("/api/v1/guide/edits?repo=shop", {"section": "flagged", "key": key} | wish)


@pytest.mark.django_db(transaction=True)
def test_edits_survive_new_threads_a_rebuild_and_a_restore(api, tmp_path):
    raise_in([11, 12, 13], MONEY)
    raise_in([14, 15, 16], LOGS)
    edit(api, "Money", action="reword", title="Use Decimal for money")
    edit(api, "Never write", action="hide")
    raise_in([1, 2], MONEY)
    raise_in([3], LOGS)
    back_up(tmp_path / "backup.zip")
    edit(api, "Use Decimal", action="hide")
    assert asked_for() == []
    restore(tmp_path / "backup.zip", replace=True)
    rebuild_repository(make_repo())
    assert [(i["title"], len(i["findings"])) for i in asked_for()] == [("Use Decimal for money", 5)]


def test_an_edit_follows_findings_that_are_merged_into_others(history):
    old, heir = make_finding("Old"), make_finding("Heir")
    history.groups = [("A", [old.id])]
    history.do("reword", old.id, title="Mine")
    absorb(history.repo, {old.id: heir.id})
    history.groups = [("B", [heir.id])]
    assert guide_for(history.repo).sections[0].items[0].title == "Mine"


def test_a_hidden_written_rule_makes_room_and_a_changed_one_is_not_passed_over(git, api):
    rules = [f"- Never {rule}.\n" for rule in RULES]
    git.commit("Rules", {"CONTRIBUTING.md": "".join(["# Code style\n\n", *rules])})
    repo = git.sync()
    first, second, *others = guide_for(repo).sections[0].items
    for item, wish in (first, {"action": "hide"}), (second, {"action": "reword", "title": "Mine"}):
        api.post("/api/v1/guide/edits?repo=shop", {"section": "written", "key": item.key} | wish)
    titles = [item.title for item in guide_for(repo).sections[0].items]
    assert (len(titles), titles[0]) == (len(others) + 2, "Mine")
    git.commit("Relax", {"CONTRIBUTING.md": rules[1].replace("Never", "Always")})
    assert guide_for(git.sync()).sections[0].items[0].title.startswith("Always")
    assert api.get("/api/v1/guide/edits?repo=shop").json()["unused"][0]["title"] == "Mine"
