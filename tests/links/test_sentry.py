import hmac
import json

import pytest

from reviews.domain.errors import UserError
from reviews.domain.links.errors import Files, frame_path
from reviews.domain.policy.schema import NoiseFilter
from reviews.formats.sentry import read_event, read_reference
from reviews.models import Delivery, Incident
from reviews.queries.policy.backtest import backtest
from reviews.services import connections
from reviews.services.links.deliver import deliver_due
from tests.links.fakes import EVENT_ID, event, flagged_then_moved
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db


def warnings(api, body):
    answer = api.post("/api/v1/incidents", json.dumps(body), "application/json")
    return [(w["message"], w["match"], w["weak"]) for w in answer.json()["warnings"]]


@pytest.mark.parametrize("states_commit", [True, False])
def test_a_flagged_line_is_followed_through_a_rename_and_a_move(api, git, states_commit):
    release = flagged_then_moved(git)
    upload(report(issue("Too late", "billing/invoice.py", 14), created_at="2026-02-01T00:00:00Z"))
    found = warnings(api, event(commit=release * states_commit))
    assert found == [("An empty cart divides by zero", "line", False), ("Odd", "file", True)]
    assert "PII" not in str(Incident.objects.values().get())
    result = backtest(None, NoiseFilter(deny_phrases=["zero", "odd"]))
    assert len(result.foretold) == 1
    assert "WARNING" in result.summary()


@pytest.mark.parametrize("states_commit", [True, False])
def test_a_fixed_copy_of_the_failing_line_is_no_warning(api, git, states_commit):
    flawed, fixed, gap = "mean = sum(items) / len(items)\n", "mean = fmean(items)\n", "step()\n" * 9
    first = git.commit("Add a mean", {"cart.py": flawed + gap})
    git.commit("Fix it", {"cart.py": fixed + gap}, days=1)
    second = git.commit("Add another", {"cart.py": fixed + gap + flawed}, days=2)
    git.sync()
    upload(report(issue("Fixed long ago", line=1), commit=first))
    upload(report(issue("Still there", line=11, source="llm:other"), commit=second))
    git.sync()
    failure = event("/srv/app/cart.py", 11, commit=second * states_commit)
    failure["entries"][1]["data"]["values"][0]["stacktrace"]["frames"][1]["context_line"] = flawed
    found = warnings(api, failure)
    assert found == [("Still there", "line", False), ("Fixed long ago", "file", True)]


def test_no_warning_is_an_answer_and_junk_is_refused(api, git):
    flagged_then_moved(git)
    assert warnings(api, event("/srv/app/shipping/invoice.py")) == []
    for junk in "", "[]", '{"entries": 3}', '{"id": ':
        assert api.post("/api/v1/incidents", junk, "application/json").status_code == 400


def test_an_event_id_in_a_report_or_a_trailer_matches(api, git):
    sha = git.commit(f"Fix\n\nsentry-event-id: {EVENT_ID.upper()}")
    git.sync()
    dashed = "9fac2cee-d934-4f2b-bfdd-1fdacb0ed9b1"
    upload(report(issue("In a report", **{"sentry-event-id": dashed}), issue("Unrelated")))
    upload(report(issue("On the commit", "b.py"), commit=sha))
    assert sorted(warnings(api, {"event_id": EVENT_ID})) == [
        ("In a report", "named", False),
        ("On the commit", "named", False),
    ]


@pytest.mark.parametrize(
    ("frame", "path"),
    [
        ("webpack:///./src/cart.js?4a1b", "web/src/cart.js"),
        ("webpack://shop/./src/cart.js", "web/src/cart.js"),
        ("app:///../src/cart.js", "web/src/cart.js"),
        (r"C:\build\api\util.py", "api/util.py"),
        ("/app/main.go", "svc/main.go"),
        ("/usr/src/app/jobs/util.py", "jobs/util.py"),
        ("util.py", ""),
        ("/srv/other/deep/main.go", ""),
    ],
)
def test_a_frame_names_one_file_or_none(frame, path):
    files = Files(["web/src/cart.js", "api/util.py", "jobs/util.py", "svc/main.go"])
    assert files.locate(frame_path(frame))[0] == path


def test_an_sdk_event_gives_its_frames_from_the_failure_up():
    frames = [
        {"filename": "Main.java", "module": "com.acme.Main", "lineno": 2},
        {"abs_path": "/app/node_modules/x/y.js", "lineno": 9},
        {"filename": "a.py", "lineno": "7", "context_line": " boom() "},
    ]
    given = {"exception": [{"stacktrace": {"frames": frames}}], "release": "shop@1.2+abc1234"}
    found = read_event(given | {"timestamp": 1767225600.5})
    assert [(f.path, f.line, f.code) for f in found.frames] == [
        ("a.py", 7, "boom()"),
        ("com/acme/Main.java", 2, ""),
    ]
    assert (found.commit, found.occurred_at.year) == ("abc1234", 2026)


@pytest.mark.parametrize(
    "reference",
    [
        EVENT_ID,
        " shop-4f ",
        "https://acme.sentry.example/issues/77/?project=1",
        f"https://elsewhere.example/organizations/acme/issues/77/events/{EVENT_ID}/",
    ],
)
def test_a_reference_is_asked_of_the_configured_host(api, sentry, reference):
    sentry.connect()
    answer = api.post("/api/v1/incidents", query_params={"ref": reference}).json()
    assert (answer["event_id"], answer["title"]) == (EVENT_ID, "ZeroDivisionError")


def test_a_reference_that_is_none_says_what_to_give():
    with pytest.raises(UserError, match="Give a Sentry link"):
        read_reference("http://[broken")


def test_paging_stops_where_sentry_has_no_results(sentry):
    assert connections.check(sentry.connect()) == "The organization has 2 projects."


def test_a_signed_webhook_is_stored_once_and_matched_later(client, sentry, git):
    flagged_then_moved(git)
    hook = f"/api/v1/hooks/{sentry.connect().pk}"
    frame = {"abs_path": "/app/billing/invoice.py", "lineno": 14, "in_app": True}
    error = {"event_id": "a" * 32, "issue_id": "5", "datetime": "2026-01-26T12:00:00Z"}
    error["exception"] = {"values": [{"stacktrace": {"frames": [frame]}}]}

    def send(data, key=b"sign"):
        body = json.dumps({"action": "created", "data": data}, indent=3).encode()
        signed = {"Sentry-Hook-Signature": hmac.new(key, body, "sha256").hexdigest()}
        return client.post(hook, body, "application/json", headers=signed).status_code

    assert send({"error": error}, b"wrong") == 401
    assert {send(data) for data in 2 * [{"error": error}, {"issue": {"id": "77"}}, {}]} == {202}
    assert (Delivery.objects.count(), sentry.requests) == (2, [])
    deliver_due()
    assert [incident.leads.first().match for incident in Incident.objects.all()] == ["line"] * 2


def test_a_dismissed_match_stays_dismissed(api, git):
    flagged_then_moved(git)
    first = api.post("/api/v1/incidents", event(), "application/json").json()
    body = {"finding": first["warnings"][0]["id"], "state": "dismissed"}
    api.post(f"/api/v1/incidents/{first['id']}/matches", body, "application/json")
    assert warnings(api, event()) == [("Odd", "file", True)]
