import csv
import json

import pytest

from reviews.models import Finding, Repository, Run
from tests.reports import agent_trace, issue, ocr_comment, ocr_report, ocr_session, report, upload

pytestmark = pytest.mark.django_db

COMMENTS = [ocr_comment(number) for number in range(1, 9)]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (ocr_session([], ended=False), "incomplete"),
        (ocr_report(COMMENTS, status="partial"), "partial"),
        (ocr_report(None, status="failed"), "failed"),
        (agent_trace().rsplit("\n", 2)[0], "incomplete"),
    ],
    ids=["no end record", "partial", "failed", "agent trace"],
)
def test_a_run_that_did_not_finish_is_never_a_clean_review(text, status):
    upload(text)
    assert Run.objects.get().status == status


def test_findings_that_the_reviewer_dropped_show_in_the_trace_and_do_not_count():
    upload(ocr_session(COMMENTS[:5], dropped=COMMENTS[5:]))
    dropped = Run.objects.get().events.filter(kind="dropped").values_list("body", "result")
    assert Finding.objects.count() == 5
    assert list(dropped) == [(f"Problem {number}", "Not so") for number in (6, 7, 8)]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "pair",
    [
        (ocr_report(COMMENTS), ocr_session(COMMENTS)),
        (json.dumps(COMMENTS), ocr_session(COMMENTS)),
        (report(issue(), run_id="r1"), agent_trace("r1", [issue()])),
    ],
    ids=["ocr", "ocr with no id", "native"],
)
def test_a_report_and_its_trace_are_one_run(pair, step):
    assert [upload(text).new_findings for text in pair[::step]][1] == 0
    run = Run.objects.get()
    assert run.events.exists()
    assert run.tokens_in
    assert set(Finding.objects.values_list("times_seen", flat=True)) == {1}


def test_what_our_filter_held_back_is_stored_with_its_reason():
    upload(report(suppressed=[issue(reason="min_severity")]))
    finding = Finding.objects.get()
    assert (finding.suppressed, finding.suppressed_reason) == (True, "min_severity")


def test_the_upload_names_the_reviewer_of_findings_that_name_none():
    upload(report({"message": "One"}, issue("Two")), reviewer="nightly")
    assert set(Finding.objects.values_list("reviewer", flat=True)) == {"nightly", "llm:qwen"}


def test_each_real_report_gives_its_published_count_once(samples):
    with (samples / "SOURCES.tsv").open() as table:
        rows = [
            r for r in csv.DictReader(table, delimiter="\t") if r["file"].startswith("reports/")
        ]
    assert rows
    for row in rows:
        Repository.objects.all().delete()
        path = samples / row["file"]
        receipt = upload(path.read_bytes(), path.name)
        assert (receipt.findings, receipt.problems) == (int(row["count"].split()[0]), ()), path
        twin = path.parent.with_name("ocr-json") / f"{path.stem}.json"
        again = twin if path.parent.name == "ocr-session" else path
        runs = Run.objects.count()
        assert upload(again.read_bytes(), "again").new_findings == 0, path
        assert Run.objects.count() == runs, path
