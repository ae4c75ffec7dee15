"""Edits hold while history changes under them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from knowledge.models import Decision, GuideEdit
from knowledge.queries.guide.compose import guide_for
from reviews.models import AuditEntry, Finding
from reviews.services.changes import update_followers
from tests.factories import make_finding, make_repo

pytestmark = pytest.mark.django_db


def test_hiding_makes_room_for_the_next_and_can_be_taken_back(history):
    history.do("hide", "3")
    assert history.shown() == "A C D"
    assert [(e["key"], e["hidden"]) for e in history.edits()["entries"]] == [("3", True)]
    assert history.do("hide", "3") == {"added": [], "retired": []}
    history.do("show", "3")
    assert history.shown() == "A B C"
    logged = AuditEntry.objects.filter(action__startswith="guide").order_by("id")
    assert [(row.action, row.detail) for row in logged] == [
        ("guide.hide", "B"),
        ("guide.show", "B"),
    ]


@pytest.mark.parametrize(
    ("later", "if_hidden", "if_reworded"),
    [
        ("Grown:9012345 Z:z", "Z", "Mine Z"),
        ("Z:z Merged:567891234", "Z", "Z Mine"),
        ("Small:1 Large:234 Z:z", "Z", "Small Mine Z"),
        ("Same:123 Neighbour:456", "Neighbour", "Mine Neighbour"),
        ("X:x Y:y Z:z Late:1234", "X Y Z", "X Y Z Mine"),
    ],
)
def test_an_edit_follows_its_group(history, later, if_hidden, if_reworded):
    for action, expected in ("hide", if_hidden), ("reword", if_reworded):
        GuideEdit.objects.all().delete()
        history.becomes("A:1234")
        history.do(action, "1", title="Mine")
        history.becomes(later)
        assert history.shown() == expected


def test_an_edit_holds_in_a_folder_that_has_other_findings_of_the_entry(history):
    history.do("reword", "1", "pay", title="Mine")
    history.do("hide", "3", "pay")
    history.becomes("A:12ab B:34cd C:ef")
    assert [history.shown(folder) for folder in ("", "web")] == ["Mine C", "Mine C"]


def test_an_edit_outlives_the_findings_that_it_was_made_on(history):
    history.do("reword", "1", title="Mine")
    for group in "A:4321", "A:6543":
        history.becomes(group)
        GuideEdit.objects.update(followed_at=timezone.now() - timedelta(days=2))
        update_followers()
    history.becomes("A:8765")
    assert history.shown() == "Mine"


def test_of_two_rewordings_that_merge_the_older_is_kept_aside(history):
    history.do("reword", "1", title="Old")
    history.do("reword", "3", title="New")
    history.becomes("Both:1234")
    assert history.shown() == "New"
    assert [edit["title"] for edit in history.edits()["unused"]] == ["Old"]
    history.becomes("A:12 B:34")
    assert history.shown() == "Old New"


def test_an_edit_whose_entry_is_gone_is_listed_until_it_is_discarded(history):
    history.do("reword", "1", "pay", title="Mine")
    history.becomes("B:34")
    assert history.edits()["other_folders"] == ["pay"]
    [unused] = history.edits("pay")["unused"]
    discarded = history.do("discard", folder="pay", retired=[unused["id"]])
    assert history.edits("pay")["unused"] == []
    history.do("undo", **discarded)
    history.becomes("A:12")
    history.do("discard", folder="pay", retired=[unused["id"]])
    assert history.shown() == "Mine"


def test_an_order_holds_when_newer_entries_rank_higher(history):
    for _click in range(2):
        history.do("before", "3", beside="1")
        assert history.shown() == "B A C"
    history.becomes("X:x Y:y Z:z A:012 B:934")
    assert history.shown() == "B A X Y Z"
    history.do("after", "x", "web", beside="y")
    assert [history.shown(folder) for folder in ("", "pay")] == ["B A Y X Z", "B A"]
    history.do("reset")
    assert history.shown() == "X Y Z"


def test_undo_takes_back_one_change_and_never_a_later_one(history):
    first = history.do("reword", "1", title="First")
    second = history.do("reword", "1", text="Because")
    assert "changed this since" in history.send("undo", **first).text
    for _click in range(2):
        history.do("undo", **second)
    [item, *_] = guide_for(history.repo).sections[0].items
    assert (item.title, item.text) == ("First", "Why A")
    restored = history.do("restore", "1")
    assert history.shown() == "A B C"
    history.do("reword", "1", title="Third")
    assert history.send("undo", **restored).status_code == 400
    assert history.send("reword", "1", title="Blind", revision=0).status_code == 400
    assert history.shown() == "Third B C"


@pytest.mark.parametrize(
    "wish",
    [
        {"action": "hide", "key": "nothing"},
        {"action": "hide", "key": "1", "section": "nothing"},
        {"action": "reword", "key": "1", "title": " "},
        {"action": "reword", "key": "1", "text": "x" * 20_001},
        {"action": "before", "key": "1", "beside": "1"},
        {"action": "undo", "added": [99]},
    ],
)
def test_a_bad_wish_is_refused(history, wish):
    assert history.send(**wish).status_code == 400
    assert not GuideEdit.objects.exists()


def test_a_rewording_gives_way_when_its_source_changes(api, maintainer_client, viewer_client):
    decision = Decision.objects.create(
        repo=make_repo(), key="d", kind="settled", title="Keep logs for a week"
    )
    decision.sources.add(make_finding())
    name = {"section": "decisions", "key": guide_for(make_repo()).sections[0].items[0].key}
    api.post("/api/v1/guide/edits?repo=shop", name | {"action": "reword", "title": "Seven days"})
    assert "Seven days" in viewer_client.get("/guide").text
    Decision.objects.update(title="Keep logs for a year")
    read = viewer_client.get("/guide").text
    assert "for a year" in read and "Seven days" not in read
    assert "The source of “Seven days” has changed" in maintainer_client.get("/guide").text
    assert "for a week" in maintainer_client.get("/guide/reword", name | {"repo": "shop"}).text
    api.post("/api/v1/guide/edits?repo=shop", name | {"action": "reword", "title": "Seven days"})
    assert "Seven days" in viewer_client.get("/guide").text


def test_hiding_a_decision_does_not_hide_another_from_the_same_thread(api):
    finding = make_finding()
    for title in "Old", "New":
        Decision.objects.create(
            repo=make_repo(), key=title, kind="settled", title=title
        ).sources.add(finding)
    keys = {item.title: item.key for item in guide_for(make_repo()).sections[0].items}
    wish = {"action": "hide", "section": "decisions", "key": keys["Old"]}
    api.post("/api/v1/guide/edits?repo=shop", wish)
    assert [item.title for item in guide_for(make_repo()).sections[0].items] == ["New"]


def test_an_edited_entry_stays_when_history_stops_nominating_it(history):
    ids = [make_finding(outcome="accepted", basis="manual").id for _n in range(3)]
    history.groups = [(title, [id]) for title, id in zip("ABC", ids, strict=True)]
    history.do("before", ids[1], beside=ids[0])
    history.do("reword", ids[2], title="Mine")
    history.becomes("X:x Y:y Z:z")
    assert history.shown() == "B A X Y Z Mine"
    Finding.objects.filter(id__in=ids[1:]).update(outcome="false_positive")
    assert history.shown() == "A X Y Z"
    assert history.edits()["unused"][0]["title"] == "Mine"


def test_hiding_one_point_of_a_comment_leaves_its_other_point(history):
    history.becomes("A:12 B:21")
    history.do("hide", "2")
    assert history.shown() == "A"
