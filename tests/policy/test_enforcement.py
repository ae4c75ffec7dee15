"""A back-test says what will surely not be shown, apart from what a model is only asked."""

import html
import json
import re
from io import StringIO

import pytest
from django.core.management import call_command

from reviews.domain.policy.schema import NoiseFilter
from reviews.formats.config import policy_file
from reviews.models import Finding, Tuning
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.enforcement import added_by
from reviews.services.policy import publish
from reviews.services.policy.drafts import open_draft
from reviews.services.policy.versions import set_policy
from tests.factories import make_finding, make_repo
from tests.policy.test_backtest import listed

pytestmark = pytest.mark.django_db

POLICY = "schema: 1\nnoise_filter: {deny_phrases: [consider], ignore_files: [dist/]}"
RULES = policy_file.parse(POLICY).noise_filter
RABBIT, GEMINI = "coderabbitai[bot]", "gemini-code-assist[bot]"


def comment(reviewer, message="A leak", **fields):
    posted = {"reviewer": reviewer, "account": reviewer, "placement": "inline", "source_id": "1"}
    return make_finding(message, **posted | fields)


def history(repo=None):
    for reviewer in RABBIT, "Copilot", "greptile-apps[bot]":
        comment(reviewer, repo=repo)
        comment(reviewer, repo=repo, path="dist/a.js")
        comment(reviewer, "Consider a lock", repo=repo, outcome="accepted", basis="code")
        comment(reviewer, "Consider a name", repo=repo)
    return make_finding("Consider it", repo=repo, reviewer="qwen").repo


def figures(result):
    return {one.reviewer: (one.enforced, one.asked, one.unreached) for one in result}


def test_only_what_a_reviewer_has_a_key_for_is_enforced(tmp_path):
    history()
    (file := tmp_path / "policy.yaml").write_text(POLICY)
    call_command("policy", "backtest", file, "--repo=shop", "--json", stdout=(out := StringIO()))
    said = json.loads(out.getvalue())
    assert said["by_reviewer"] == {
        RABBIT: {"enforced": 1, "advisory": 2},
        "Copilot": {"enforced": 0, "advisory": 3},
        "greptile-apps[bot]": {"enforced": 0, "advisory": 3},
        "qwen": {"enforced": 1, "advisory": 0},
    }
    assert said["not_reached"] == {"greptile-apps[bot]": 3}


def test_targets_are_assumed_only_until_the_repository_has_chosen_its_own():
    repo = history()
    assert "assumes that you publish to CodeRabbit, Copilot." in backtest(repo, RULES).summary()
    Tuning.objects.create(repo=repo, targets=["copilot"])
    for result in backtest(repo, RULES), backtest(None, RULES):
        assert figures(result.by_reviewer)[RABBIT] == (0, 0, 3)
        assert figures(result.by_reviewer)["Copilot"] == (0, 3, 0)
        assert "assumes" not in result.summary()


def test_a_key_enforces_a_finding_that_another_rule_names_first():
    comment(RABBIT, path="dist/a.js", category="style")
    rules = NoiseFilter(mute=[{"category": "style"}], ignore_files=["dist/"])
    assert figures(backtest(None, rules).by_reviewer) == {RABBIT: (1, 0, 0)}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"reviewer": "claude", "placement": "inline", "source_id": "1", "rank": "a"}, (1, 0, 0)),
        ({"reviewer": "claude[bot]"}, (0, 1, 0)),
        ({"reviewer": "sonarcloud", "source_id": "an annotation"}, (0, 0, 1)),
        ({"reviewer": "ocr", "placement": "inline", "source_id": "1", "rank": "a"}, (0, 1, 0)),
        ({"reviewer": "Rabbit", "account": RABBIT, "placement": "inline"}, (0, 1, 0)),
    ],
)
def test_the_gate_counts_only_for_findings_that_can_pass_through_it(fields, expected):
    make_finding("Consider it", **fields)
    assert figures(backtest(None, RULES).by_reviewer) == {fields["reviewer"]: expected}


def test_what_a_key_drops_beyond_the_filter_and_what_an_override_costs_are_said():
    comment(GEMINI, category="security", severity="medium", outcome="accepted", basis="code")
    comment("Copilot", severity="critical", outcome="accepted", basis="code")
    rules = NoiseFilter(min_severity="high", mute=[{"reviewer": "copilot", "override_keep": True}])
    summary = backtest(None, rules).summary()
    assert "own settings also drop 1 finding that the filter shows; 1 accepted" in summary
    assert "override_keep holds back 1 finding that always_keep protects; 1 accepted" in summary


@pytest.mark.parametrize(
    "rule", ["ignore_files: [dist/]", "mute: [{reviewer: coderabbit, paths: [dist/]}]"]
)
def test_an_accepted_finding_that_only_a_key_drops_counts_as_a_loss(rule, viewer_client):
    accepted = {"outcome": "accepted", "basis": "code"}
    repo = comment(RABBIT, path="dist/a.js", severity="critical", **accepted).repo
    comment(RABBIT, "Consider a name", outcome="ignored", basis="code")
    comment(RABBIT, **accepted)
    set_policy(repo, text := f"schema: 1\nnoise_filter: {{deny_phrases: [consider], {rule}}}", "bo")
    summary = backtest(repo, policy_file.parse(text).noise_filter).summary()
    assert "lost: 0 of 2 by the filter, and 1 more by reviewers' own settings" in summary
    assert "1 of 2 after, 100% · 1 of 1 if every model obeys" in summary
    page = viewer_client.get("/policy?repo=shop").text
    assert 'Accepted findings lost</h2><span class="badge danger">' in page
    assert "Lost as well, because a reviewer's own settings make no exceptions:" in page
    assert counts_agree_with_their_lists(viewer_client, page) > 15


def test_a_change_is_credited_only_with_what_it_adds():
    repo = history()
    [added] = added_by(repo, NoiseFilter(deny_phrases=["consider"]), [RULES])
    assert figures(added) == {
        RABBIT: (1, 0, 0),
        "Copilot": (0, 1, 0),
        "greptile-apps[bot]": (0, 0, 1),
    }


def counts_agree_with_their_lists(client, page):
    counts = {*re.findall(r'<a href="(/backtest[^"]*)">(\d+)</a>', page)}
    for address, count in counts:
        assert len(listed(client, html.unescape(address))) == int(count), address
    return len(counts)


def test_the_publish_page_and_the_commit_count_for_the_chosen_targets(git, viewer_client):
    git.commit("Start", {"a.py": "1"})
    repo = history(git.sync("shop"))
    comment("evil\nReview-Policy-Version: 9", "Consider it", repo=repo)
    set_policy(repo, POLICY, "bo")
    page = viewer_client.get("/publish?repo=shop&chosen=1&target=coderabbit").text
    assert "The filter matches 11 past findings, and is certain to stop 2 of them" in page
    assert counts_agree_with_their_lists(viewer_client, page) > 15
    publish.request(repo, "bo", ["coderabbit"])
    publish.publish_pending(repo)
    message = git.git("log", "-1", "--format=%B", "ocr-web/policy")
    assert "held back in all: 2 enforced, 2 only asked, 7 not reached" in message
    assert f"{RABBIT}: 1 enforced, 2 only asked (1 by its own settings)" in message
    assert "accepted findings lost: 3 of 3 if every model obeys; 0 enforced" in message
    assert message.count("\nReview-Policy-Version") == 1


def fields_of(page):
    found = dict(re.findall(r'<input type="(?:text|hidden)" name="(\w+)" value="([^"]*)"', page))
    found |= dict(re.findall(r'(?s)<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', page))
    return {name: html.unescape(value) for name, value in found.items()}


def mutes(repo):
    return [str(mute) for mute in policy_file.parse(open_draft(repo)[0]).noise_filter.mute]


def test_stopping_comments_like_one_adds_only_the_rule_that_was_tried(maintainer_client):
    client, start = maintainer_client, comment("Copilot", "Add a docstring to `load`.")
    comment("Copilot", "Add docstrings to `save`.", outcome="accepted", basis="code")
    comment("Copilot", "Add a lock to `load`.")
    comment("Copilot", "Add a docstring to `load`.", repo=make_repo("blog"))
    address = f"/findings/{start.id}/stop"
    assert address in client.get(f"/findings/{start.id}").text
    page = client.get(address).text
    assert "The filter matches 2 past findings, and is certain to stop 0 of them" in page
    assert "matches 0 of the 0 noisy findings, and 1 of the 1 accepted ones." in page
    assert counts_agree_with_their_lists(client, page) > 3

    edited = fields_of(page) | {"paths": "shop/**", "add": ""}
    page = client.post(address, edited, follow=True).text
    assert "You changed the rule" in page
    assert mutes(start.repo) == []
    for _ in range(2):
        client.post(address, fields_of(page) | {"add": ""})
    assert mutes(start.repo) == ['like "Add a docstring to `load`." by Copilot in shop/**']
    assert "already holds this finding back" in client.get(address).text


def test_a_protected_finding_is_stopped_only_by_an_override_whose_loss_is_shown(viewer_client):
    start = comment("Copilot", severity="critical", outcome="accepted", basis="code")
    page = viewer_client.get(address := f"/findings/{start.id}/stop").text
    override = re.search(r'href="(\?[^"]*)">Try it with an override', page)[1]
    page = viewer_client.get(address + html.unescape(override)).text
    assert "and holds back 1 protected finding. Accepted: 1." in page
    assert "Add to the draft" not in page
    assert viewer_client.post(address, {"reviewer": "Copilot", "add": ""}).status_code == 403


@pytest.mark.parametrize("path", ["app/[id]/a.py", "!odd/a*/b.py", "a.py", ""])
def test_each_offered_rule_matches_the_finding_that_it_starts_from(viewer_client, path):
    start = comment("Copilot", "```\nx\n```", path=path, rule="R1")
    page = viewer_client.get(address := f"/findings/{start.id}/stop").text
    queries = re.findall(r'class="chip" href="(\?[^"]*)"', page)
    assert len(queries) >= 3
    for query in queries:
        assert "The filter matches 1 past" in viewer_client.get(address + html.unescape(query)).text


def test_an_empty_or_wrong_rule_and_a_persons_comment_are_explained(viewer_client):
    address = f"/findings/{comment('Copilot').id}/stop"
    assert "Fill in at least one field." in viewer_client.get(f"{address}?reviewer=").text
    assert "no {a,b}" in viewer_client.get(f"{address}?paths=*.{{js,ts}}").text
    assert "cannot be back-tested" in viewer_client.get("/backtest?repo=shop&mute=[").text
    Finding.objects.update(reviewer_kind="human")
    assert "A person wrote this comment" in viewer_client.get(address).text


def test_a_mute_that_no_file_carries_is_not_called_asked():
    renamed = {"account": RABBIT, "category": "style"}
    comment("Rabbit", **renamed)
    comment("Rabbit", "Consider a name", **renamed)
    rules = NoiseFilter(mute=[{"reviewer": "Rabbit"}], deny_phrases=["consider"])
    assert figures(backtest(None, rules).by_reviewer) == {"Rabbit": (0, 1, 1)}
