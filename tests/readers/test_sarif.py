"""SARIF as tools write it, and as GitHub code scanning needs it."""

import json

import pytest

from reviews.models import Finding
from tests.formats.test_reports import claims
from tests.reports import issue, report, sarif, sarif_result, upload

HIGH = "--fail-on", "high"


def rule(id, level, **fields):
    return {"id": id, "defaultConfiguration": {"level": level}} | fields


TOOL = {
    "driver": {"name": "lint", "rules": [rule("D0", "error"), None, rule("D2", "note")]},
    "extensions": [
        {"name": "pack", "guid": "g", "rules": [rule("E0", "note"), {}, rule("E2", "error")]},
        {"name": "more", "rules": [rule("D2", "error", guid="rule-guid")]},
    ],
}
VERSION_1 = json.dumps(
    {
        "version": "1.0.0",
        "runs": [
            {
                "tool": {"name": "csc"},
                "rules": {"CA1": {"id": "CA1", "defaultLevel": "error"}},
                "results": [
                    {
                        "ruleId": "CA1",
                        "message": message,
                        "locations": [{"resultFile": {"uri": uri, "region": {"startLine": 4}}}],
                        "suppressionStates": states,
                    }
                    for message, uri, states in [
                        ("Dispose of it.", "src/Cart.cs", []),
                        ("Seal it.", "src/Pay.cs", ["suppressedInSource"]),
                    ]
                ],
            }
        ],
    }
)


@pytest.mark.parametrize(
    ("stated", "severity"),
    [("CRITICAL", "critical"), (" High ", "high"), (9.5, "critical"), ("0.0", "medium")],
)
def test_a_security_severity_may_be_a_score_or_a_word(stated, severity):
    rules = [{"id": "S", "properties": {"security-severity": stated}}]
    [claim] = claims(sarif(sarif_result(ruleId="S"), tool={"driver": {"rules": rules}}))
    assert claim.severity == severity


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ({"ruleId": "D0/part", "ruleIndex": 0}, "D0/part"),
        ({"ruleId": "D0/part"}, "D0/part"),
        ({"ruleId": "alias", "ruleIndex": 0}, "alias"),
        ({"ruleId": "D0", "ruleIndex": 2}, "D0"),
        ({"rule": {"index": 2, "toolComponent": {"index": 0}}}, "E2"),
        ({"rule": {"index": 2, "toolComponent": {"guid": "g"}}}, "E2"),
        ({"rule": {"id": "D2", "toolComponent": {"index": 1}}}, "D2"),
        ({"rule": {"guid": "rule-guid"}}, "D2"),
    ],
)
def test_a_result_finds_its_rule_however_it_names_it(reference, name):
    [claim] = claims(sarif(sarif_result(**reference), tool=TOOL))
    assert (claim.rule, claim.severity) == (name, "high")


def test_a_level_that_the_invocation_overrides_counts():
    override = {"descriptor": {"index": 0}, "configuration": {"level": "error"}}
    invocations = [{"ruleConfigurationOverrides": [override]}]
    tool = {"driver": {"rules": [rule("R", "note")]}}
    [claim] = claims(sarif(sarif_result(ruleId="R"), tool=tool, invocations=invocations))
    assert claim.severity == "high"


def test_version_1_is_read_with_its_places_rules_and_suppressions(run):
    done = run("gate", VERSION_1, *HIGH, "--json")
    [found] = done.json["issues"]
    said = [found[key] for key in ("file", "line_start", "message", "source")]
    assert said == ["src/Cart.cs", 4, "Dispose of it.", "csc"]
    assert (done.status, len(done.json["suppressed"])) == (1, 1)
    assert done.err == "ocr-web: Failed, with 1 blocking finding of high severity or higher.\n"


def test_results_are_read_though_the_file_names_no_version_or_tool(run):
    text = json.dumps({"runs": [{"results": [sarif_result(level="error")]}]})
    assert run("gate", text, *HIGH).status == 1


@pytest.mark.django_db
@pytest.mark.parametrize("runs", [None, {"results": []}, "none", 3])
def test_runs_that_are_no_list_are_refused_with_the_cause(runs):
    receipt = upload(json.dumps({"version": "2.1.0", "runs": runs}))
    assert receipt.state == "failed"
    assert "`runs` is not a list" in str(receipt.problems[0])


def alerts(log):
    return [result for run in log["runs"] for result in run["results"]]


def test_what_is_held_back_does_not_become_an_alert(run):
    text = report(issue("Nit", severity="low"), issue("Leak", severity="high"))
    log = run("gate", text, "--format=sarif", policy="noise_filter: {min_severity: high}").json
    assert [alert["message"]["text"] for alert in alerts(log)] == ["Leak"]


@pytest.mark.django_db
def test_every_alert_has_a_location_and_a_stand_in_is_not_read_back(run):
    text = report(issue("Repo", None, None), issue("File", "a b.py", None), issue("Line"))
    done = run("gate", text, "--format=sarif")
    for alert in alerts(done.json):
        place = alert["locations"][0]["physicalLocation"]
        assert place["artifactLocation"]["uri"]
        assert place["region"]["startLine"] >= 1
    upload(done.out)
    stored = set(Finding.objects.values_list("message", "path", "line_start"))
    assert stored == {("Repo", "", None), ("File", "a b.py", None), ("Line", "cart.py", 3)}


def test_many_reviewers_fit_into_the_runs_that_github_allows(run):
    names = {f"pattern:p{number}" for number in range(25)}
    done = run("gate", report(*(issue(source=name) for name in names)), "--format=sarif")
    assert len(done.json["runs"]) == 20
    assert {found["source"] for found in run("gate", done.out, "--json").json["issues"]} == names


@pytest.mark.parametrize("verb", ["gate", "merge"])
def test_a_log_with_no_run_cannot_vouch_for_a_change(run, verb):
    done = run(verb, json.dumps({"version": "2.1.0", "runs": []}), *HIGH)
    assert (done.status, "holds no run" in done.err) == (2, True)


@pytest.mark.parametrize("status", ["Rejected", "under_review", "pending"])
def test_only_an_accepted_suppression_opens_the_gate(run, status):
    result = sarif_result(level="error", suppressions=[{"kind": "external", "status": status}])
    assert run("gate", sarif(result), *HIGH).status == 1
