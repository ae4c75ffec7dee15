"""A finding counts once, however often and wherever it was raised."""

import json
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviews.domain.findings import repeats
from reviews.domain.findings.repeats import Raised, grouped
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Artifact, Comment, Finding, Posting, Repository
from reviews.queries.findings import find_finding
from reviews.queries.threads import thread_of
from reviews.services.collect.amend.uploads import correct_upload, preview_removal, remove_upload
from reviews.services.collect.discussions import finding_id_of
from reviews.services.collect.plans import carrying
from reviews.services.collect.uploads import store
from reviews.services.jobs import THREADS_READ
from reviews.services.repositories import ensure_repository, remove
from reviews.services.sync import process_imports, rebuild_repository
from reviews.services.verdicts import manual
from tests.postings.posts import RABBIT, dump, duplicates, listed, nitpicks, note, review
from tests.reports import issue, report, upload
from tests.threads import comment, reply, verdict

pytestmark = pytest.mark.django_db


def pushed(id, *said, **fields):
    """A comment on a commit of its own."""
    return comment(id, *said, original_commit_id=f"{id:040x}", **fields)


def own_id(thread_id):
    return finding_id_of(Repository.objects.get(), str(thread_id))


def reported(reviewer=RABBIT, **context):
    text = report(issue(source=None), reviewer=reviewer, created_at="2026-01-05T09:59:00Z")
    return upload(text, **{"pull_request": 7} | context)


def upload_of(receipt):
    return Artifact.objects.get(pk=receipt.id)


def test_a_comment_reposted_after_each_push_is_one_finding_with_all_its_replies():
    answers = reply(4, "Let me look", to=1), reply(5, "Good catch, fixed.", to=3)
    receipt = dump(pushed(1), pushed(2, original_line=8), pushed(3), *answers)
    finding = Finding.objects.get()
    assert (receipt.findings, receipt.new_findings, finding.times_seen) == (1, 1, 3)
    assert [one.body for one in thread_of(finding).replies] == ["Let me look", "Good catch, fixed."]
    assert verdict(finding) == ("accepted", "statement")
    assert {find_finding(own_id(n)) for n in (1, 2, 3)} == {finding} and finding.id == own_id(1)


@pytest.mark.parametrize(
    "pair",
    [
        (pushed(1, by="alice"), pushed(2, by="alice")),
        (pushed(1), pushed(2, by="cursor[bot]")),
        (pushed(1), pushed(2, pull=8)),
        (pushed(1), pushed(2, path="till.py")),
        (pushed(1), pushed(2, "The total is never rounded")),
        (pushed(1), pushed(2, diff_hunk="@@ -1 +1 @@\n+tax = a * b")),
        (comment(1), comment(2, original_line=30)),
        tuple(comment(id, original_line=None, diff_hunk="") for id in (1, 2)),
        tuple(pushed(id, pull_request_url="") for id in (1, 2)),
    ],
    ids=["people", "bots", "requests", "files", "words", "code", "twins", "unplaced", "no request"],
)
def test_these_are_two_findings(pair):
    dump(*pair)
    assert listed("times_seen") == [1, 1]


def test_twins_that_are_both_reposted_stay_two():
    places = (1, "a", 3), (2, "a", 30), (3, "b", 5), (4, "b", 32)
    dump(*(comment(id, original_commit_id=sha * 40, original_line=at) for id, sha, at in places))
    assert listed("line_start", "times_seen") == [(3, 2), (30, 2)]


def test_an_undated_copy_does_not_take_a_findings_date_away():
    dump(pushed(1), pushed(2, created_at=None, updated_at=None))
    assert [(at.year, times) for at, times in listed("first_seen", "times_seen")] == [(2026, 2)]


def test_thumbs_on_two_postings_both_stand():
    up, down = ({"reactions": {"+1": n, "-1": 1 - n}} for n in (1, 0))
    dump(pushed(1, **up), pushed(2, **down))
    evidence = Finding.objects.get().evidence.values_list("outcome", "retraction")
    assert sorted(evidence) == [("accepted", False), ("false_positive", False)]


def test_a_duplicate_entry_is_a_further_occurrence_whatever_its_words():
    other = pushed(2, "Close the file", original_line=80)
    dump(pushed(1), other, review(3, duplicates(("2-4", "This is still open."))))
    assert listed("line_start", "placement", "times_seen") == [(3, "inline", 2), (80, "inline", 1)]


def test_a_duplicate_stands_in_for_its_original_until_that_arrives():
    dump(review(3, duplicates(("2-4", "The total may overflow."))))
    [stand_in] = listed("id")
    assert dump(pushed(1)).new_findings == 0
    assert find_finding(stand_in).placement == "inline" and listed("times_seen") == [2]


def test_a_nitpick_that_comes_back_reworded_is_one_and_another_name_is_another():
    before = nitpicks(("3-4", "Consider naming the magic number."), ("9-9", "Remove unused `os`."))
    after = nitpicks(("6-7", "Naming the magic number helps."), ("9-9", "Remove unused `re`."))
    dump(review(1, before), review(2, after, commit="b" * 40))
    assert listed("line_start", "times_seen") == [(3, 2), (9, 1), (9, 1)]


def test_an_edit_in_place_adds_only_what_it_changed_and_loses_nothing():
    kept, dropped = ("3-4", "Name the sum."), ("50-50", "Close the file.")
    dump(note(1, nitpicks(kept, dropped, ("9-9", "Drop the import.")), RABBIT))
    ids = listed("id")
    edited = nitpicks(("90-90", "Sort the keys."), kept, ("12-12", "Drop the import."))
    later = note(1, edited, RABBIT, updated_at="2026-01-06T10:00:00Z")
    assert dump({"pull_request_number": 7, "issue_comments": [later]}).new_findings == 1
    assert listed("line_start", "times_seen") == [(3, 1), (9, 2), (50, 1), (90, 1)]
    assert listed("id")[:3] == ids and not any(listed("deleted"))


@pytest.mark.parametrize("order", list(permutations(range(2))))
@pytest.mark.parametrize("login", [RABBIT, "github-actions[bot]"])
def test_a_report_and_the_comment_that_posted_it_are_one_finding(order, login):
    steps = reported, lambda: dump(comment(1, by=login), reply(2, "Not a bug, it is checked"))
    assert [steps[n]().new_findings for n in order] == [1, 0]
    finding = Finding.objects.get()
    assert (finding.reviewer, finding.placement, finding.source_id) == (RABBIT, "inline", "1")
    assert finding.occurrences.count() == 1 and find_finding(own_id(1)) == finding
    assert verdict(finding) == ("false_positive", "statement")


def test_a_report_that_names_only_the_commit_joins_the_comment_on_it():
    reported(pull_request=None, commit=f"{1:040x}")
    dump(pushed(1))
    assert listed("pull_request", "placement") == [(7, "inline")]


@pytest.mark.parametrize("login", ["alice", "cursor[bot]"])
def test_a_report_does_not_take_over_what_someone_else_said(login):
    reported()
    dump(comment(1, by=login))
    assert sorted(listed("placement")) == ["inline", "report"]


@pytest.mark.parametrize("removed", [0, 1])
def test_removing_either_file_keeps_the_finding_its_ids_and_its_manual_verdict(removed):
    receipts = reported(), dump(comment(1))
    before = Finding.objects.get()
    manual.rule([before], Outcome.WONT_FIX, "bo", "Later")
    assert preview_removal(upload_of(receipts[removed])).findings_removed == 0
    remove_upload(upload_of(receipts[removed]), "bo")
    assert listed("placement") == [["inline", "report"][removed]]
    assert verdict(find_finding(before.id)) == ("wont_fix", "manual")


def test_correcting_a_report_to_another_pull_request_parts_it_from_the_thread():
    receipt = reported()
    dump(comment(1), reply(2, "Fixed"))
    correct_upload(upload_of(receipt), {"pull_request": 8}, "bo")
    assert sorted(listed("pull_request", "placement", "outcome")) == [
        (7, "inline", "accepted"),
        (8, "report", "open"),
    ]


def test_a_large_dump_ends_with_the_same_findings_as_a_small_one(monkeypatch):
    monkeypatch.setattr(carrying, "AT_ONCE", 3)
    receipt = dump(*(pushed(id, pull=7 + id % 2) for id in range(1, 11)))
    assert (receipt.findings, receipt.new_findings, listed("times_seen")) == (2, 2, [5, 5])


FILES = {
    "first": lambda: dump(pushed(1), reply(6, "Not a bug, it is checked")),
    "repost": lambda: dump(pushed(2, reactions={"+1": 1, "-1": 0})),
    "again": lambda: dump(pushed(3), reply(7, "Good catch, fixed", to=3)),
    "person": lambda: dump(pushed(4, by="alice")),
    "duplicate": lambda: dump(review(5, duplicates(("3-3", "The total may overflow.")))),
    "report": reported,
}
COLUMNS = "id", "source_id", "placement", "message", "times_seen", "outcome", "first_seen", "url"


def history_of(names):
    for repo in Repository.objects.all():
        remove(repo, "bo")
    ensure_repository("shop")
    return {name: FILES[name]() for name in names}


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(list(FILES)), st.sampled_from(list(FILES)), st.sampled_from([1, 1000]))
def test_order_rebuilding_and_removal_all_give_the_history_of_the_files_that_remain(
    monkeypatch, order, removed, at_once
):
    monkeypatch.setattr(carrying, "AT_ONCE", at_once)
    history_of(name for name in FILES if name != removed)
    without = listed(*COLUMNS)
    history_of(FILES)
    whole = listed(*COLUMNS)
    receipts = history_of(order)
    assert listed(*COLUMNS) == whole
    rebuild_repository(Repository.objects.get())
    assert listed(*COLUMNS) == whole
    remove_upload(upload_of(receipts[removed]), "bo")
    assert listed(*COLUMNS) == without


def stored_as_released(*items):
    """As release 0.1.0 left them: every item is a finding of its own, and has no posting."""
    hidden = ({k: v for k, v in item.items() if k in comment()} for item in items)
    dump(*(item | {"user": {"login": f"x{n}"}, "diff_hunk": ""} for n, item in enumerate(hidden)))
    for item in items:
        row = Comment.objects.get(source_id=item["id"])
        row.data |= {
            "author": item["user"]["login"],
            "is_bot": True,
            "url": item.get("html_url", ""),
        }
        row.author = ""
        row.save()
        Finding.objects.filter(source_id=item["id"]).update(url=row.data["url"])
    Posting.objects.all().delete()
    Artifact.objects.all().delete()
    store(Repository.objects.get(), json.dumps(items).encode(), "old.json", UploadContext())
    Artifact.objects.update(state="imported", format="github-rest")


def test_what_an_earlier_release_stored_is_read_again_and_keeps_its_ids_and_verdicts():
    stored_as_released(comment(1), comment(2), review(3, nitpicks(("40-40", "Close the file."))))
    manual.rule([find_finding(own_id(2))], Outcome.WONT_FIX, "bo", "Later")
    process_imports(repo := Repository.objects.get())
    assert repo.cursors[THREADS_READ]
    assert find_finding(own_id(2)).id == own_id(1)
    assert verdict(find_finding(own_id(1))) == ("wont_fix", "manual")
    counted = Finding.objects.filter(absent=False).values_list("placement", "times_seen")
    assert sorted(counted) == [("body", 1), ("inline", 2)]
    assert find_finding(own_id(3)).absent


def test_grouping_compares_each_comment_with_a_bounded_number_of_others(monkeypatch):
    compared, likeness = [], repeats._File._likeness
    monkeypatch.setattr(repeats._File, "_likeness", lambda *a: compared.append(1) or likeness(*a))
    same = "inline", 7, RABBIT, False, None, "a", "cart.py"
    twins = [Raised(str(n), "", *same, n, n, "w", "t", "", False) for n in range(1, 2001)]
    assert len(grouped(twins)) == 2000 and len(compared) <= 80 * 2000
