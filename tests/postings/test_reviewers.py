"""A maintainer says what a login is, for past and future findings."""

import json

import pytest

from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import AuditEntry, Comment, Job, Repository, Reviewer
from reviews.queries.findings import find_finding
from reviews.reviewers import changes
from reviews.services.forge.threads import _keep
from reviews.services.repositories import ensure_repository
from reviews.services.verdicts import manual
from reviews.services.worker import work_until_idle
from tests.postings.posts import dump, listed, note
from tests.postings.test_repeats import own_id, pushed
from tests.reports import issue, report, upload
from tests.threads import comment, reply, verdict

pytestmark = pytest.mark.django_db


def correct(client, login, **fields):
    return client.post(f"/reviewers/edit?login={login}", fields, follow=True).text


def test_a_correction_holds_for_past_and_future_and_can_be_taken_back(maintainer_client):
    dump(pushed(1, by="Svc"), pushed(2, by="Svc"), reply(3, "Fixed", to=2), note(4, "Hm", "Svc"))
    as_guessed = listed("id", "reviewer", "reviewer_kind", "outcome", "times_seen")
    assert "were updated too" in correct(maintainer_client, "svc", kind="ai", name="Helper")
    dump(pushed(5, "Close the file", by="Svc"))
    assert listed("reviewer", "reviewer_kind", "times_seen") == [
        ("Helper", "ai", 2),
        ("Helper", "ai", 1),
    ]
    assert verdict(find_finding(own_id(2))) == ("accepted", "statement")
    assert Comment.objects.filter(unread=True).count() == 1
    correct(maintainer_client, "svc", reset="")
    assert listed("id", "reviewer", "reviewer_kind", "outcome", "times_seen")[:2] == as_guessed
    assert find_finding(own_id(2)).source_id == "2" and not Comment.objects.filter(unread=True)
    assert AuditEntry.objects.filter(action__startswith="reviewer.").count() == 2


def test_one_name_joins_a_reports_reviewer_with_the_login_that_posts_for_it(maintainer_client):
    upload(report(issue()), pull_request=7)
    dump(comment(1, by="svc"))
    correct(maintainer_client, "svc", kind="ai", name="House")
    assert len(listed("id")) == 2
    correct(maintainer_client, "llm:qwen", kind="ai", name="House")
    assert listed("reviewer", "placement") == [("House", "inline")]


def test_a_large_correction_is_left_to_a_worker_and_says_so(maintainer_client, monkeypatch):
    monkeypatch.setattr(changes, "AT_ONCE", 0)
    dump(comment(1, by="svc"))
    page = correct(maintainer_client, "svc", kind="tool")
    assert "in the background" in page and "still being applied" in page
    assert listed("reviewer_kind") == ["human"] and Job.objects.filter(state="queued")
    work_until_idle()
    assert listed("reviewer_kind") == ["tool"]
    assert "still being applied" not in maintainer_client.get("/reviewers").text


def test_two_maintainers_keep_each_others_change(maintainer_client):
    dump(comment(1, by="svc"))
    loaded = maintainer_client.get("/reviewers/edit?login=svc").context["form"]["loaded"].value()
    correct(maintainer_client, "svc", kind="ai", loaded=loaded)
    correct(maintainer_client, "svc", kind="human", name="Helper", loaded=loaded)
    assert listed("reviewer", "reviewer_kind") == [("Helper", "ai")]


def test_a_viewer_sees_the_logins_and_cannot_correct_one(viewer_client):
    dump(comment(1), reply(2, "Fixed"))
    page = viewer_client.get("/reviewers").text
    assert "coderabbitai[bot]" in page and "alice" in page and "/reviewers/edit" not in page
    assert viewer_client.post("/reviewers/edit?login=alice", {"kind": "ai"}).status_code == 403
    assert not Reviewer.objects.exists()


def test_a_login_that_only_a_hidden_repository_has_is_not_listed(viewer_client):
    dump(comment(1, by="secret-svc"))
    changes.set_reviewer("secret-svc", "ai", None, "bo")
    Repository.objects.update(is_restricted=True)
    assert "secret-svc" not in viewer_client.get("/reviewers").text


def test_the_command_finishes_its_work_and_takes_a_login_as_people_type_it(cli, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([comment(1, by="helper[bot]")]))
    cli("import", tmp_path / "c.json", "--repo", "shop")
    cli("reviewer", "set", "@Helper", "--kind", "tool", "--name", "Lint")
    [finding] = json.loads(cli("findings", "--json").stdout)
    assert (finding["reviewer"], finding["reviewer_kind"]) == ("Lint", "tool")
    assert "Nothing changed" in cli("reviewer", "set", "Lint", "--kind", "tool").stderr
    assert "not been seen" in cli("reviewer", "set", "later", "--kind", "ai").stderr
    rows = json.loads(cli("reviewer", "list", "--json").stdout)
    assert [(row["login"], row["name"], row["kind"], row["findings"]) for row in rows] == [
        ("helper[bot]", "Lint", "tool", 1),
        ("later", "later", "ai", 0),
    ]
    assert "one line" in cli("reviewer", "set", "a\nb", "--kind", "ai", status=2).stderr


def test_manual_verdicts_go_back_to_their_findings_when_a_correction_is_taken_back(
    maintainer_client,
):
    dump(pushed(1, by="svc"), pushed(2, by="svc"))
    manual.rule([find_finding(own_id(2))], Outcome.WONT_FIX, "bo", "Later")
    manual.rule([find_finding(own_id(1))], Outcome.FALSE_POSITIVE, "bo")
    for _ in range(2):
        correct(maintainer_client, "svc", kind="ai")
        assert listed("outcome") == ["false_positive"]
        correct(maintainer_client, "svc", reset="")
        assert listed("outcome") == ["false_positive", "wont_fix"]


def test_on_gitea_a_bot_with_an_ordinary_login_stops_passing_for_a_reply(maintainer_client):
    def line_review(id, by, body):
        said = {"id": id, "user": {"login": by}, "created_at": f"2026-01-05T10:0{id}:00Z"}
        return said | {"comments": [said | {"body": body, "path": "cart.py", "position": 5}]}

    wrong = "This is wrong: the timeout is in ms, not seconds."
    reviews = [line_review(1, "coderabbitai", "Name the sum"), line_review(2, "svc", wrong)]
    _keep(
        ensure_repository("shop"),
        {"gitea_pull_number": 7, "reviews": reviews, "conversation": []},
        "threads of #7 at noon",
    )
    as_a_reply = [("1", "false_positive", False)]
    assert listed("source_id", "outcome", "absent") == as_a_reply
    correct(maintainer_client, "svc", kind="ai")
    assert listed("source_id", "outcome", "absent") == [("1", "open", False), ("2", "open", False)]
    correct(maintainer_client, "svc", reset="")
    assert listed("source_id", "outcome", "absent") == [*as_a_reply, ("2", "open", True)]
    assert "threads of" not in maintainer_client.get("/sources/shop").text
    assert "threads of" in maintainer_client.get("/sources/shop?files=forge").text
