import json
import re

from reviews.domain.review.paired import paired
from reviews.models import CachedReply, Finding, Novelty, Run
from reviews.services.worker import work_until_idle
from tests.reports import issue, report


def test_review_upload_judge_publish_and_the_noise_is_gone(
    cli, git, reviewers, endpoint, live_server, api, transactional_db
):
    def answer(asked):
        names = re.findall(r'File: "(.*)"', asked)
        bugs = (issue(f"{name} overflows", name, 1) for name in names)
        return report(*bugs, *(issue("Rename this", name, 2, category="style") for name in names))

    def review(names):
        git.commit("Work", dict.fromkeys(names, "a = 1\nb = 2\n"))
        options = "--commit", "HEAD", "--json", "--upload", live_server.url, "--trace", "/dev/null"
        token = api.defaults["HTTP_AUTHORIZATION"].split()[1]
        return json.loads(cli("review", *options, cwd=git.path, OCR_UPLOAD_TOKEN=token).stdout)

    def post(path, **body):
        return api.post(f"/api/v1/{path}", body, "application/json")

    endpoint.answer = answer
    git.commit("Start")
    git.sync()
    for change in range(4):
        review([f"f{change}_{n}.py" for n in range(6)])
    assert (Run.objects.count(), Finding.objects.count()) == (4, 48)
    assert Run.objects.first().events.filter(kind="prompt").exists()
    for finding in Finding.objects.all():
        outcome = "accepted" if finding.category == "bug" else "false_positive"
        post(f"findings/{finding.id}/verdict", outcome=outcome)
    [suggestion, *_] = api.get("/api/v1/policy/suggestions?repo=shop").json()["results"]
    post("policy/versions?repo=shop", text=json.dumps({"schema": 1} | suggestion["change"]))
    post("repos/shop/publications")
    work_until_idle()
    git.git("merge", "ocr-web/policy")
    result = review(["last.py"])
    assert [i["message"] for i in result["issues"]] == ["last.py overflows"]
    assert [i["message"] for i in result["suppressed"]] == ["Rename this"]
    assert Finding.objects.get(suppressed=True).policy_version == 1


def test_an_experiment_estimates_compares_and_caches(experiment, endpoint, maintainer_client):
    planned = experiment()
    assert (planned["estimate"]["requests"], endpoint.requests) == (14, [])
    done = experiment("start", id=planned["id"])
    counts = {name: (m["first"], m["second"]) for name, m in done["measures"].items()}
    assert (counts["accepted"], counts["rejected"], counts["new"]) == ((0, 7), (7, 0), (0, 7))
    assert (done["winner"], done["measures"]["tokens"]["is_clear"]) == ("second", False)
    assert Finding.objects.count() == 14
    page = f"/experiments/{planned['id']}"
    maintainer_client.post(page, {"verdict": f"{Novelty.objects.first().pk}:accepted"})
    assert Novelty.objects.first().outcome == "accepted"
    assert "B does better." in maintainer_client.get(page).text
    assert "Estimate the cost" in maintainer_client.get("/experiments?repo=shop").text
    again = experiment(size=3)
    assert experiment("start", id=again["id"])["winner"] is None
    assert (again["estimate"]["cached"], len(endpoint.requests)) == (6, 14)


def test_a_failing_experiment_stops_and_can_go_on(experiment, endpoint):
    good, endpoint.answer = endpoint.answer, lambda _: "Hmm"
    id = experiment()["id"]
    failed = experiment("start", id=id)
    assert (failed["state"], failed["finished"], CachedReply.objects.count()) == ("failed", 3, 0)
    endpoint.answer = good
    assert experiment("start", id=id)["errors"] == []


def test_a_cancelled_experiment_asks_no_more(experiment, endpoint, api):
    id = experiment()["id"]
    api.post(f"/api/v1/experiments/{id}", {"action": "start"})
    assert (experiment("cancel", id=id)["state"], endpoint.requests) == ("cancelled", [])


def test_a_difference_that_goes_both_ways_is_not_clear():
    result = paired([(1, 0, 1), (0, 1, 1)] * 10 + [(0, 1, 1)])
    assert result.interval[0] < 0 < result.interval[1]
    assert not result.is_clear
