"""Posts and annotations become findings, from every kind of dump."""

import csv
import hashlib
import json
import re
from base64 import urlsafe_b64encode

import pytest
from django.utils import translation

from reviews.domain.dates import UNDATED
from reviews.formats import registry
from reviews.models import Comment, Finding, PullRequest
from tests.postings.posts import (
    RABBIT,
    annotation,
    check,
    dump,
    gh_review,
    listed,
    nitpicks,
    note,
    review,
)
from tests.reports import issue, report, upload
from tests.threads import comment, verdict
from tests.verdicts.test_code import ACCEPTED, CART, FIXED, HEAD, IGNORED, OPEN, TAIL, land

pytestmark = pytest.mark.django_db

TWO = nitpicks(("3-4", "Name the sum."), ("9-9", "Drop the unused import."))


def node_id(number):
    packed = b"\x93\x00\xce\x40\x10\xce\xbd\xce" + number.to_bytes(4)
    return "PRR_" + urlsafe_b64encode(packed).decode().rstrip("=")


def test_a_review_body_is_split_and_is_no_finding_itself():
    receipt = dump(review(1, TWO), review(2, "Looks fine to me", "alice"), note(1, "Why?"))
    assert (receipt.findings, receipt.new_findings) == (2, 2)
    assert listed("path", "line_start", "line_end", "placement", "severity", "pull_request") == [
        ("cart.py", 3, 4, "body", "low", 7),
        ("cart.py", 9, 9, "body", "low", 7),
    ]
    assert set(listed("reviewer", "commit")) == {(RABBIT, "a" * 40)}
    posts = Comment.objects.exclude(kind="entry").values_list("source_id", "author")
    assert sorted(posts) == [("note:1", "alice"), ("review:1", RABBIT), ("review:2", "alice")]


def test_a_review_a_note_and_a_line_comment_may_share_a_number():
    dump(review(1, TWO), note(1, "Why?"), comment(1))
    assert sorted(listed("placement")) == ["body", "body", "inline"]


def test_gh_and_rest_give_the_same_post_and_findings():
    own = gh_review(node_id(1), TWO)
    asked = {
        "id": "IC_x",
        "author": {"login": "alice"},
        "body": "Why?",
        "url": note(5, "")["html_url"],
    }
    dump({"reviews": [own], "latestReviews": [own | {"id": ""}], "comments": [asked]})
    first = listed("id", "reviewer", "pull_request", "times_seen")
    assert dump(review(1, TWO), note(5, "Why?")).new_findings == 0
    assert listed("id", "reviewer", "pull_request", "times_seen") == first
    assert [row[1:] for row in first] == [(RABBIT, 7, 1)] * 2
    assert Comment.objects.exclude(kind="entry").count() == 2


def test_gh_pr_list_gives_each_request_its_own_posts_and_no_state_that_it_lacks():
    dump(*({"number": n, "title": f"T{n}", "reviews": [gh_review(f"R{n}", TWO)]} for n in (4, 5)))
    assert sorted(listed("pull_request")) == [4, 4, 5, 5]
    assert sorted(PullRequest.objects.values_list("title", "state")) == [("T4", ""), ("T5", "")]


def test_a_list_that_jq_took_out_of_gh_takes_its_pull_request_from_the_upload():
    upload(json.dumps([gh_review("R1", TWO)]), pull_request=9)
    assert listed("pull_request") == [9, 9]


def test_a_saved_body_is_read_and_has_no_date():
    receipt = upload(TWO.replace("\n", "\r\n"), "body.txt", pull_request=9)
    assert (receipt.format, receipt.findings) == ("review-body", 2)
    assert set(listed("reviewer", "first_seen")) == {(RABBIT, UNDATED)}


def test_drafts_empty_reviews_and_comments_on_issues_are_left_out():
    on_issue = note(3, "Bug", html_url="https://github.com/acme/shop/issues/8#issuecomment-3")
    approval = review(4, "", "alice", state="APPROVED")
    dump(review(1, TWO, state="PENDING"), review(2, ""), on_issue, approval)
    assert [one.record.review_state for one in Comment.objects.all()] == ["approved"]


def test_only_a_reviewers_post_in_an_unknown_layout_is_unread():
    text = "Three things look wrong here."
    logins = "newcomer-ai[bot]", "alice", "codecov[bot]"
    dump(*(note(n, text, by) for n, by in enumerate(logins, 1)), review(4, TWO))
    assert [one.author for one in Comment.objects.filter(unread=True)] == ["newcomer-ai[bot]"]


def test_a_snapshot_marks_what_it_lacks_as_deleted_but_only_of_the_kinds_that_it_lists():
    dump(review(1, TWO), comment(1))
    dump({"pull_request_number": 7, "review_comments": []})
    assert sorted(listed("placement", "deleted")) == [("body", 0), ("body", 0), ("inline", 1)]
    dump({"pull_request_number": 7, "review_comments": [comment(1)], "reviews": []})
    assert sorted(listed("placement", "deleted")) == [("body", 1), ("body", 1), ("inline", 0)]


def test_a_checks_annotation_is_one_finding_however_many_pushes_repeat_it():
    runs = [check(sha, annotation(), annotation("Exit code 1", ".github")) for sha in "ab"]
    dump({"pull_request_number": 7, "review_comments": [], "check_runs": runs})
    assert listed("reviewer", "reviewer_kind", "severity", "placement", "times_seen") == [
        ("github-actions[bot]/lint", "tool", "medium", "report", 2)
    ]


def test_bare_annotations_take_their_reviewer_and_commit_from_the_upload():
    dump(annotation(), annotation("Too long"), reviewer="ruff", commit="c" * 40, pull_request=7)
    assert listed("reviewer", "commit", "severity") == [("ruff", "c" * 40, "medium")] * 2


def test_a_report_that_quotes_its_pull_request_is_still_a_report():
    about = {"number": 7, "headRefName": "topic", "reviews": [gh_review("R1", TWO)]}
    assert upload(report(issue(), about=about)).format == "report"


@pytest.mark.parametrize("is_answered", [False, True])
def test_gitlabs_lone_notes_are_posts_even_after_a_reply(is_answered):
    def said(id, body, by):
        return {"id": id, "body": body, "author": {"username": by}, "noteable_iid": 4}

    notes = [said(1, TWO, "coderabbitai"), said(2, "Thanks", "alice")][: 1 + is_answered]
    lone = {"id": "b", "individual_note": True, "notes": [said(3, "Ship it", "bo")]}
    dump({"id": "a", "individual_note": not is_answered, "notes": notes}, lone)
    assert listed("placement", "pull_request") == [("body", 4)] * 2
    assert Comment.objects.filter(kind="conversation").count() == 2 + is_answered


@pytest.mark.parametrize("names_its_commit", [True, False])
@pytest.mark.parametrize(("merged", "expected"), [(HEAD + FIXED + TAIL, ACCEPTED), (CART, IGNORED)])
def test_a_body_finding_gets_code_evidence(git, names_its_commit, merged, expected):
    git.commit("Start", {"cart.py": HEAD + TAIL})
    git.git("switch", "-qc", "topic")
    sha, body = git.commit("Add the total", {"cart.py": CART}), nitpicks(("9-9", "Check the sum."))
    dump(review(1, body, commit=sha) if names_its_commit else note(1, body, RABBIT))
    git.commit("After review", {"cart.py": merged}, days=1)
    land(git)
    assert verdict(Finding.objects.get()) == expected


def test_a_post_from_before_a_rebase_is_not_compared_with_the_base_branch(git):
    git.commit("Start", {"cart.py": CART})
    dump(note(1, nitpicks(("9-9", "Check the sum.")), RABBIT))
    git.git("switch", "-qc", "topic")
    git.commit("Rewritten", {"cart.py": HEAD + FIXED + TAIL}, days=1)
    land(git)
    assert verdict(Finding.objects.get()) == OPEN


def guide(path):
    link = f"https://github.com/acme/shop/pull/7/files#diff-{hashlib.sha256(path).hexdigest()}R9-R9"
    return (
        "## PR Reviewer Guide 🔍\n\n<table>\n<tr><td>⚡&nbsp;<strong>Recommended focus areas for "
        f"review</strong><br><br>\n\n<details><summary><a href='{link}'><strong>Overflow</strong>"
        "</a>\n\nThe total is not checked.\n</summary>\n\n</details>\n\n</td></tr>\n</table>"
    )


def test_a_path_that_only_a_hash_names_is_found_in_the_snapshot_or_in_git(git):
    notes = [
        note(n, guide(p), "github-actions[bot]") for n, p in enumerate([b"a.py", b"b/c.py"], 1)
    ]
    dump({"pull_request_number": 7, "issue_comments": notes, "files": ["a.py"]})
    assert listed("path", "reviewer", "reviewer_kind") == [
        ("a.py", "pr-agent", "ai"),
        ("", "pr-agent", "ai"),
    ]
    git.commit("Start", {"b/c.py": CART})
    git.sync()
    assert listed("path") == ["a.py", "b/c.py"]


def test_every_real_post_is_read_and_both_of_its_ids_agree(samples):
    folder = samples / "threads/bodies"
    with (folder / "expected.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["item_id"]]
    for name in {row["file"] for row in rows}:
        reading = registry.read((folder / name).read_bytes(), name)
        posts = [
            one for one in reading.discussion.comments if one.kind in ("review", "conversation")
        ]
        assert not reading.problems, name
        assert all(post.source_id.partition(":")[2].isdecimal() for post in posts), name
        assert len(posts) >= len({row["item_id"] for row in rows if row["file"] == name}), name
    for path in folder.glob("*.reviews.json"):
        said = [
            one for one in json.loads(path.read_bytes()) if one["body"] and "submitted_at" in one
        ]
        as_gh = json.dumps({"reviews": [gh_review(one["node_id"], "Text") for one in said]})
        found = registry.read(as_gh.encode()).discussion.comments
        assert [one.source_id for one in found] == [f"review:{one['id']}" for one in said]


def test_an_undated_finding_waits_from_its_commit_before_it_counts_as_ignored(git):
    sha = git.commit("Add the total", {"cart.py": CART})
    undated = {"created_at": None, "updated_at": None, "pull_request_url": ""}
    dump(comment(original_commit_id=sha, original_line=9, **undated))
    git.commit("Other work", {"other.py": "x = 1\n"}, days=1)
    git.sync()
    assert verdict(Finding.objects.get()) == OPEN
    git.commit("Later work", {"other.py": "x = 2\n"}, days=30)
    git.sync()
    assert verdict(Finding.objects.get()) == IGNORED


def test_a_link_through_a_branch_with_a_slash_gives_the_path_alone():
    link = "https://git.example/acme/shop/-/blob/ann/tax/src/cart.py?ref_type=heads#L9-9"
    body = re.sub(r"https://github[^']+", link, guide(b""))
    lone = {
        "individual_note": True,
        "notes": [{"id": 1, "body": body, "author": {"username": "ci"}}],
    }
    dump({"merge_request_iid": 4, "source_branch": "ann/tax", "discussions": [lone]})
    assert listed("path", "line_start") == [("src/cart.py", 9)]


def test_a_request_with_no_state_and_no_posts_is_read_and_has_pages(viewer_client):
    dump({"number": 7, "title": "Totals", "body": "Why", "reviews": [], "comments": []})
    assert "not known whether" in viewer_client.get("/pulls/shop/7").text
    assert "Totals" in viewer_client.get("/pulls?repo=shop").text
    assert viewer_client.get("/api/v1/repos/shop/pulls/7").json()["state"] is None


def test_findings_with_no_pull_request_come_with_the_advice_to_name_one():
    assert "names no pull request" in dump({"reviews": [gh_review("R1", TWO)]}).note
    assert not dump(review(1, TWO)).note


def test_the_advice_to_name_a_pull_request_is_in_the_readers_language():
    with translation.override("zh-hans"):
        assert "未指明拉取请求" in dump({"reviews": [gh_review("R1", TWO)]}).note
