"""The gate stops what it should, passes what it should, and says why."""

import json

import pytest
from django.core.management import call_command

from reviews.models import Finding, Run
from tests.reports import (
    ANNOTATED_DIFF,
    agent_trace,
    issue,
    ocr_report,
    ocr_session,
    report,
    sarif,
    sarif_result,
    upload,
)

HIGH = "--fail-on", "high"
WAIVED = sarif_result(
    "a.py", level="error", message={"text": "Weak hash"}, suppressions=[{"kind": "inSource"}]
)
LIVE = sarif_result("b.py", level="error", message={"text": "Leaked handle"})
FAILED = {"invocations": [{"executionSuccessful": False}]}


def two_runs(first, second):
    runs = [run for text in (first, second) for run in json.loads(text)["runs"]]
    return json.dumps({"version": "2.1.0", "runs": runs})


@pytest.mark.parametrize("verb", ["gate", "merge"])
def test_a_result_suppressed_in_the_source_takes_no_place_under_the_cap(run, verb):
    policy = "noise_filter: {max_comments_per_pr: 1}"
    done = run(verb, sarif(WAIVED, LIVE), *HIGH, "--json", policy=policy)
    assert done.status == 1
    assert [found["message"] for found in done.json["issues"]] == ["Leaked handle"]


def test_a_failing_gate_says_how_many_findings_block(run):
    failed = run("gate", sarif(WAIVED, LIVE), *HIGH)
    assert "Failed, with 1 blocking finding of high severity or higher." in failed.err
    assert "Failed" not in run("gate", sarif(WAIVED), *HIGH).err


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        ("text", lambda out: out.partition("held back")[0]),
        ("markdown", lambda out: out.partition("<details>")[0]),
        ("json", lambda out: str(json.loads(out)["issues"])),
        ("sarif", lambda out: str([run["results"] for run in json.loads(out)["runs"]])),
        ("rdjson", str),
    ],
)
@pytest.mark.parametrize(
    ("text", "dismissed", "live"),
    [(sarif(WAIVED, LIVE), "Weak hash", "Leaked handle"), (ANNOTATED_DIFF, "pelican", "walrus")],
    ids=["suppression", "dispute"],
)
def test_a_dismissal_in_the_source_holds_in_every_output(run, format, shown, text, dismissed, live):
    kept = shown(run("gate", text, "--format", format).out)
    assert (live in kept, dismissed in kept) == (True, False)


@pytest.mark.django_db
@pytest.mark.parametrize("format", ["json", "sarif"])
def test_a_dismissal_is_still_a_persons_verdict_after_the_gate(run, format):
    upload(run("gate", sarif(WAIVED, LIVE), "--format", format).out)
    stored = Finding.objects.values_list("message", "outcome", "suppressed")
    assert set(stored) == {("Weak hash", "wont_fix", False), ("Leaked handle", "open", False)}


def test_a_finding_that_a_person_accepted_still_stops_the_gate(run):
    accepted = issue(severity="high", statements=[{"outcome": "accepted"}])
    assert run("gate", report(accepted), *HIGH).status == 1


NOT_RUN = {
    "null results": sarif(results=None),
    "absent results": json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {}}}]}),
    "results that are no list": sarif(results={"a": 1}),
    "a later invocation failed": sarif(invocations=[{}, {"executionSuccessful": False}]),
    "a killed session": ocr_session([], ended=False),
    "a trace with no end": agent_trace().rsplit("\n", 2)[0],
    "a trace that timed out": agent_trace().replace('"complete"', '"timeout"'),
    "a cancelled report": report(status="Cancelled"),
    "failed, with text after it": report(status="failed") + "\nexit 1",
    "failed, and skipped": ocr_report([], status="failed") + ocr_report([], status="skipped"),
    "no readable finding": report({"file": "a.py", "text": "Leak", "severity": "critical"}),
}
UNFINISHED = {
    "a killed session",
    "a trace with no end",
    "a trace that timed out",
    "a cancelled report",
}


@pytest.mark.parametrize("name", NOT_RUN)
def test_a_review_that_did_not_run_never_passes(run, name):
    done = run("gate", NOT_RUN[name], *HIGH)
    assert (done.status, "The review failed" in done.err) == (2, True)


@pytest.mark.django_db
@pytest.mark.parametrize("name", NOT_RUN)
def test_a_review_that_did_not_run_is_not_stored_as_complete(name):
    upload(NOT_RUN[name])
    expected = "incomplete" if name in UNFINISHED else "failed"
    assert set(Run.objects.values_list("status", flat=True)) == {expected}


ERROR_NOTE = {"toolExecutionNotifications": [{"level": "error", "message": {"text": "No memory"}}]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (two_runs(sarif(), sarif(**FAILED)), "lint: it reports that it failed"),
        (sarif(invocations=[{"executionSuccessful": True, **ERROR_NOTE}]), "lint: No memory"),
        (report(issue(), 7), "issues[1]"),
        (ocr_report([], status="partial"), ""),
    ],
    ids=["one of two failed", "an error note", "a lost record", "stated"],
)
def test_a_partial_review_fails_only_where_a_complete_one_is_required(run, text, cause):
    assert run("gate", text, *HIGH).status == 0
    done = run("gate", text, "--require-complete")
    assert done.status == 2
    assert cause in done.err.partition("only partial")[2]
    assert "status is partial" in done.out


@pytest.mark.parametrize("text", [sarif(), ocr_report([], status="skipped")])
def test_a_clean_or_skipped_review_is_complete(run, text):
    assert run("gate", text, *HIGH, "--require-complete").status == 0


def test_review_can_require_that_every_reviewer_ran(run):
    diff, policy = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n", "modes: {deep: {reviewers: [gone]}}"
    assert run("review", diff, "--mode=deep", policy=policy).status == 0
    assert run("review", diff, "--mode=deep", "--require-complete", policy=policy).status == 2


def test_a_native_report_with_a_session_id_is_not_taken_for_a_clean_one(run):
    text = report(issue(severity="high"), status="success", session_id="s1")
    assert run("gate", text, *HIGH).status == 1


def test_a_severity_that_cannot_fail_the_build_is_pointed_out(run):
    done = run("gate", report(issue(severity="awful")), *HIGH)
    assert (done.status, "no known severity" in done.err) == (0, True)


@pytest.mark.parametrize("content", ["", "\r\n", "\ufeff"])
def test_an_empty_file_is_a_clean_review_only_as_rdjsonl(run, content):
    assert run("gate", content, *HIGH, "--require-complete", name="lint.rdjsonl").status == 0
    refused = run("gate", content, *HIGH)
    assert (refused.status, "The file is empty" in refused.err) == (2, True)


def test_rdjson_with_null_for_its_diagnostics_is_clean(run):
    assert run("gate", '{"diagnostics": null}', *HIGH).status == 0


def test_a_list_of_pull_requests_is_not_a_clean_review(run):
    done = run("gate", json.dumps([{"number": 1, "head": {}, "state": "open"}]), *HIGH)
    assert (done.status, "not a reviewer's report" in done.err) == (2, True)


HOSTILE = "a\x1b]0;title\x07b\x9b2Jc\u202ed"


def drives_a_terminal(text):
    return bool(set(text) & set("\x1b\x07\x9b\u202e"))


@pytest.mark.parametrize("format", ["text", "markdown", "json", "sarif", "rdjson"])
def test_no_output_of_the_gate_drives_the_terminal(run, format):
    text = report(issue(HOSTILE, HOSTILE, source=HOSTILE), 7, warnings=[HOSTILE])
    done = run("gate", text, "--format", format, name="r\x1b.json")
    assert "title" in done.out
    assert not drives_a_terminal(done.out + done.err)


def test_json_output_keeps_the_characters_that_it_spells_out(run):
    assert run("gate", report(issue(HOSTILE)), "--json").json["issues"][0]["message"] == HOSTILE


def test_a_finding_cannot_pass_for_a_ci_runners_command(run):
    out = run("gate", report(issue("x ##vso[task.complete] ##[error]\n::error::y"))).out
    assert [mark for mark in ("##vso[", "##[", "::error") if mark in out] == []


@pytest.mark.django_db
def test_no_csv_drives_the_terminal(capsys):
    upload(report(issue(source=HOSTILE)))
    call_command("metrics", "--csv", "--by", "reviewer")
    out = capsys.readouterr().out
    assert "title" in out
    assert not drives_a_terminal(out)


def test_a_report_that_cannot_be_written_is_named_after_the_result_is_shown(run, tmp_path):
    done = run("gate", report(issue("Leak")), "--report", str(tmp_path / "missing/out.json"))
    assert (done.status, "Leak" in done.out) == (2, True)
    assert "out.json cannot be written" in done.err


def test_a_review_with_nothing_to_look_at_is_not_said_to_have_gaps(run):
    done = run("gate", report(status="skipped"))
    assert done.out.strip() == "0 kept, 0 held back. There was nothing to review."
