"""An experiment gets past changes that fail, and its page says only what happened."""

import re
from html import unescape

import pytest

from reviews.models import AuditEntry, CachedReply, Experiment, Novelty, Sample
from reviews.services.experiments import running


@pytest.fixture
def failing(experiment, endpoint):
    """Plans an experiment in which the changes at these places in the sample always fail."""

    def plan(*places):
        id, good = experiment()["id"], endpoint.answer
        # The newest change comes first, and change n adds the line `an`.
        lines = [f"+ a{6 - place}" for place in places]
        endpoint.answer = lambda asked: "Hmm" if any(n in asked for n in lines) else good(asked)
        return id

    return plan


@pytest.mark.parametrize("places", [(0, 1, 2), (2, 3, 4), (3, 4, 5, 6)])
def test_changes_that_always_fail_do_not_stop_the_others(experiment, failing, places):
    done = experiment("start", id=failing(*places))
    assert (done["state"], done["finished"], len(done["errors"])) == ("done", 7, len(places))


def test_a_stopped_experiment_claims_nothing_and_goes_on_with_the_rest(
    experiment, failing, viewer_client
):
    id = failing(1, 2, 3, 6)
    assert experiment("start", id=id)["state"] == "failed"
    page = viewer_client.get(f"/experiments/{id}").text
    assert "no clear difference" not in page.lower()
    assert "without a conclusion" in page and "Changes compared: 1 of 7" in page
    done = experiment("start", id=id)
    assert (done["state"], done["finished"], len(done["errors"])) == ("done", 7, 4)
    assert "Too few changes" in viewer_client.get(f"/experiments/{id}").text


def test_the_page_opens_with_the_result_or_with_why_there_is_none(experiment, viewer_client):
    id = experiment()["id"]
    assert "This experiment has not started" in viewer_client.get(f"/experiments/{id}").text
    experiment("start", id=id)
    opening = viewer_client.get(f"/experiments/{id}").text.partition('class="lede"')[2]
    assert "B does better." in opening.partition("</p>")[0]


def test_a_change_that_git_has_lost_is_left_out(experiment):
    id = experiment()["id"]
    Sample.objects.filter(pk=Sample.objects.first().pk).update(base="f" * 40)
    done = experiment("start", id=id)
    assert (done["state"], len(done["errors"]), done["winner"]) == ("done", 1, "second")


def test_reviewers_that_were_switched_off_give_no_result(experiment, reviewers):
    id = experiment()["id"]
    reviewers(qwen={"enabled": False})
    stopped = experiment("start", id=id)
    assert (stopped["state"], stopped["finished"]) == ("failed", 0)
    assert "Enable reviewers" in stopped["error"]


def test_a_refused_preset_is_named_before_anything_runs(experiment, reviewers):
    reviewers(cursor={"preset": "cursor", "command": []})
    assert "cursor preset is refused" in str(experiment())
    assert not Experiment.objects.exists()


def test_a_crash_does_not_leave_an_experiment_running(experiment, monkeypatch):
    id = experiment()["id"]
    monkeypatch.setattr(running, "review", lambda *_: 1 / 0)
    assert experiment("start", id=id)["state"] == "failed"


def test_an_answer_to_a_cut_prompt_is_not_reused(experiment, endpoint, monkeypatch):
    experiment("start", id=experiment(size=1)["id"])
    monkeypatch.setattr("reviews.domain.review.truncation.fewest_tokens", lambda *_: 5000)
    for row in CachedReply.objects.all():
        row.reply["tokens_in"] = 2050
        row.save()
    assert experiment("start", id=experiment(size=1)["id"])["errors"] == []
    assert len(endpoint.requests) == 4


def test_starting_or_cancelling_twice_acts_once_and_says_so(experiment, maintainer_client):
    url = f"/experiments/{experiment()['id']}"
    pages = [
        maintainer_client.post(url, {action: ""}, follow=True).text
        for action in ("start", "start", "cancel", "cancel")
    ]
    logged = AuditEntry.objects.filter(action__startswith="experiment", actor="maintainer")
    assert sorted(entry.action for entry in logged) == ["experiment.cancel", "experiment.start"]
    assert "already running" in pages[1] and "already stopped" in pages[3]


def test_the_editor_opens_the_experiments_repository(experiment, maintainer_client):
    page = maintainer_client.get(f"/experiments/{experiment()['id']}").text
    assert re.search(r'href="[^"]*\?repo=shop"[^>]*>Editor<', page)


@pytest.fixture
def finished(experiment):
    id = experiment()["id"]
    experiment("start", id=id)
    return f"/experiments/{id}", Novelty.objects.first()


def test_a_verdict_is_audited_once(finished, maintainer_client):
    url, new = finished
    for _ in range(2):
        maintainer_client.post(url, {"verdict": f"{new.pk}:accepted"})
    [entry] = AuditEntry.objects.filter(action="experiment.verdict")
    assert (entry.actor, entry.repo.name) == ("maintainer", "shop")
    assert entry.detail.startswith("accepted: cart.py:9")


def test_a_colleagues_verdict_is_not_overwritten_unseen(finished, maintainer_client, admin_client):
    url, new = finished
    admin_client.post(url, {"verdict": f"{new.pk}:accepted", "seen": "open"})
    mine = {"verdict": f"{new.pk}:false_positive", "seen": "open"}
    assert "admin marked cart.py:9" in maintainer_client.post(url, mine, follow=True).text
    assert Novelty.objects.first().outcome == "accepted"


def test_a_verdict_survives_a_retry_and_counts_only_once_its_change_does(
    experiment, endpoint, maintainer_client
):
    id, good = experiment(size=2)["id"], endpoint.answer
    url = f"/experiments/{id}"
    endpoint.answer = lambda asked: good(asked) if "Hunt" in asked or "+ a5" in asked else "Hmm"
    experiment("start", id=id)
    maintainer_client.post(url, {"verdict": f"{Novelty.objects.first().pk}:accepted"})
    counted = f"{url}?side=B&outcome=accepted"
    assert "Unheard of" not in maintainer_client.get(counted).text
    endpoint.answer = good
    experiment("start", id=id)
    assert [new.outcome for new in Novelty.objects.all()] == ["accepted", "open"]
    assert "Unheard of" in maintainer_client.get(counted).text


def test_each_count_opens_as_many_rows(finished, maintainer_client):
    url, new = finished
    maintainer_client.post(url, {"verdict": f"{new.pk}:accepted"})
    links = re.findall(
        r'id="count-[^"]*" href="([^"#]*)[^>]*>([^<]*)', maintainer_client.get(url).text
    )
    listed = [len(maintainer_client.get(url + unescape(q)).context["page"]) for q, _ in links]
    assert [text for _, text in links] == [
        *("0 of 7", "7 of 7", "7 of 7", "0 of 7"),
        *("0.0", "1.0", "0", "1", "0", "0"),
    ]
    assert listed == [0, 7, 7, 0, 0, 7, 0, 1, 0, 0]
