import json
from datetime import timedelta

import pytest

from reviews.effects import windows
from reviews.effects.report import report
from reviews.effects.rules import live_rules
from reviews.models import Comment, PolicyVersion, Run, Tuning
from reviews.moderation.counting import FOLDED
from reviews.moderation.reach import live_version
from reviews.services.policy import versions
from tests.factories import WHEN, make_finding, make_repo, make_run
from tests.moderation.rows import make_act
from tests.policy.test_publishing import BRANCH, push, text
from tests.pull_requests.rows import make_post, printed

pytestmark = pytest.mark.django_db

STYLE = text(mute="[{category: style}]")


def day(number):
    return WHEN + timedelta(days=number)


def go_live(policy=STYLE, on=0):
    repo = make_repo()
    number, at = repo.policies.count() + 1, None if on is None else day(on)
    version = PolicyVersion.objects.create(repo=repo, number=number, text=policy, live_at=at)
    if at:
        Tuning.objects.update_or_create({"live": version}, repo=repo)


def review(pull, on, style=0, other=0, by="Copilot", **fields):
    """A posted review, and its findings. `fields` are those of the style findings."""
    make_post("Reviewed", pull, at=day(on), kind="review", author=by)
    where = {"at": day(on), "reviewer": by, "pull_request": pull, "change": f"#{pull}"}
    for _ in range(other):
        make_finding(**where)
    return [make_finding("Add a space", category="style", **where, **fields) for _ in range(style)]


def before(count=12, **counts):
    return [f for n in range(count) for f in review(100 + n, n - count, **counts)]


def after(count=12, **counts):
    return [f for n in range(count) for f in review(200 + n, n + 1, **counts)]


def rows():
    rules = report(make_repo()).as_json()["rules"]
    return {(rule["rule"], row["reviewer"]): row for rule in rules for row in rule["reviewers"]}


def row():
    return rows()["mute: style", "Copilot"]


def dates():
    return {one.rule.name: one.version.number for one in live_rules(live_version(make_repo()))}


def test_a_rule_dates_from_the_start_of_its_unbroken_run_of_live_versions():
    go_live(text(deny_phrases="[old, back]", max_nits=3), -30)
    go_live(text(deny_phrases="[early]"), None)
    go_live(text(deny_phrases="[old]", max_nits=2), -20)
    go_live(text(deny_phrases="[old, back, early]", max_nits=2), -10)
    go_live(text(deny_phrases="[proposed]"), None)
    phrases = {f"deny_phrases: {name}": n for name, n in (("old", 1), ("back", 4), ("early", 4))}
    assert dates() == phrases | {"max_nits: 2": 3}


def test_a_rule_that_a_published_rollback_brings_back_dates_from_that_merge(git):
    git.commit("Start", {"cart.py": "a\n"})
    repo = git.sync()
    for policy in text(allow_praise="false", max_nits=1), text(max_nits=1), None:
        if not policy:
            versions.roll_back(repo.policies.get(number=1), "bo")
        push(repo, policy, [])
        git.now += timedelta(days=1)
        git.git("merge", "--no-ff", "-m", "Merge", BRANCH)
        git.sync()
    assert dates() == {"allow_praise: false": 3, "max_nits: 1": 1}
    assert live_rules(live_version(repo))[0].live_at == git.now


def test_reviews_that_raise_nothing_count_so_a_rule_is_seen_to_work():
    go_live()
    before(style=2)
    after(10)
    for n in 1, 2:
        make_run(at=day(n), reviewer="Copilot", pull_request=300 + n)
    make_run(at=day(3), reviewer="Copilot", pull_request=303, status="failed")
    found = row()
    assert (found["before"]["shown_per_request"], found["after"]["requests"]) == (2, 12)
    assert (found["result"], found["notes"]) == ("stopped", [])
    Comment.objects.all().delete()
    Run.objects.all().delete()
    assert "only the pull requests on which this reviewer commented" in row()["notes"][0]


def test_a_reviewer_that_no_longer_runs_is_no_success():
    go_live()
    before(style=2)
    after(other=1, by="gemini")
    assert row()["result"] == "not_running"


def test_a_reviewer_that_says_nothing_at_all_any_more_is_no_success():
    go_live()
    before(style=2, other=2)
    after()
    assert row()["result"] == "quieter"


def test_a_request_that_spans_the_date_counts_on_neither_side():
    go_live()
    review(1, -2, style=1)
    review(2, -1, style=5)
    review(2, 1)
    # Its branch is older than the rule, though this reviewer only came later.
    review(3, -1, other=1, by="gemini")
    review(3, 1, style=7)
    found = row()
    assert (found["before"]["raised"], found["after"]["raised"]) == (1, 0)
    assert (found["before"]["requests"], found["straddling_requests"]) == (1, 2)


def fold(finding, on):
    finding.suppressed, finding.suppressed_reason = True, FOLDED + "mute: style"
    finding.save()
    make_act(finding, folded_at=day(on))


def test_what_is_folded_or_held_back_is_raised_but_not_shown():
    go_live()
    # Folding an older comment does not change that people saw it.
    fold(before(24, style=2, other=1)[0], on=1)
    for finding in after(style=2, other=1):
        fold(finding, on=20)
    for n in range(12):
        review(300 + n, 5, style=2, other=1, suppressed=True)
    found = row()
    assert [found["after"][stage] for stage in ("raised", "posted", "shown")] == [48, 24, 0]
    assert found["before"]["shown"] == 48
    assert (found["result"], found["raised"]["result"]) == ("stopped", "no_change")
    assert any("about as many of these comments as before" in note for note in found["notes"])


def test_a_rule_is_counted_alone_though_another_catches_its_comments_first():
    go_live(text(mute="[{category: style}]", ignore_files="[shop/*, docs/*, '!shop/tax.py']"))
    review(1, -1, style=2)
    review(2, -1, style=1, path="shop/tax.py")
    review(3, -1, style=1, severity="critical")
    found = rows()
    assert {rule: one["before"]["raised"] for (rule, _), one in found.items()} == {
        "mute: style": 3,
        "ignore_files: shop/*": 2,
    }
    assert found["ignore_files: shop/*", "Copilot"]["caught_first_by"] == {"mute: style": 2}


def test_each_rule_has_the_windows_of_its_own_date():
    go_live(STYLE, -100)
    go_live(text(mute="[{category: style}]", deny_phrases="[space]"))
    for pull, on in enumerate([-101, -50, 1], 1):
        review(pull, on, style=pull)
    counts = {
        rule: (r["before"]["raised"], r["after"]["raised"]) for (rule, _), r in rows().items()
    }
    assert counts == {"mute: style": (1, 5), "deny_phrases: space": (2, 3)}


def test_a_cap_counts_what_the_other_rules_leave():
    go_live(text(mute="[{category: style}]", max_comments_per_pr=2))
    review(1, -1, style=4, other=3)
    assert rows()["max_comments_per_pr: 2", "Copilot"]["before"]["raised"] == 1


def test_it_says_how_many_more_requests_are_needed_and_is_right():
    go_live()
    before(style=1)
    after(2)
    assert row()["result"] == "too_early"
    more = row()["shown"]["more_requests"]
    for n in range(more):
        assert row()["result"] == "too_early"
        review(300 + n, 9)
    assert row()["result"] == "stopped"


def test_a_window_is_bounded_by_days_and_by_findings_and_cuts_no_request(monkeypatch):
    go_live()
    review(1, -91, style=1)
    review(1, -80, style=1)
    before(5, style=2)
    review(2, 1, style=1)
    review(3, 200, style=3)
    assert (row()["before"]["raised"], row()["after"]["raised"]) == (10, 3)
    monkeypatch.setattr(windows, "MOST_FINDINGS", 3)
    assert (row()["before"]["requests"], row()["before"]["raised"]) == (2, 4)


def test_the_page_the_api_and_the_command_agree_and_counts_open_their_findings(viewer_client, api):
    assert "No policy is live" in viewer_client.get("/effects", {"repo": make_repo().name}).text
    go_live(text(mute="[{category: style}]", deny_phrases="['<b>never</b>']"))
    earlier = before(style=2)
    after(style=1, suppressed=True)
    page = viewer_client.get("/effects?repo=shop")
    assert "stopped or became fewer in 1 of 1 case." in page.text
    assert "&lt;b&gt;never" in page.text
    [shown] = [one for _, found in page.context["effects"] for one in found]

    def listed(address):
        return {finding for finding, _ in viewer_client.get(address).context["rows"]}

    assert listed(shown["before"]["url"]) == set(earlier)
    assert not listed(shown["after"]["url"])
    assert len(listed(shown["after"]["url"] + "&stage=raised")) == 12
    assert (
        "/effects?repo=shop" in viewer_client.get(live_version(make_repo()).get_absolute_url()).text
    )

    command = "policy", "effects", "--repo", "shop"
    assert json.loads(printed(*command, "--json")) == api.get("/api/v1/repos/shop/effects").json()
    assert "Copilot: Stopped." in printed(*command)
    go_live(text(max_nits=1), 30)
    assert "does not have that rule" in viewer_client.get(shown["before"]["url"]).text


def test_comments_from_before_the_compared_days_are_not_denied(viewer_client):
    go_live()
    review(1, -200, style=2)
    for said in printed("policy", "effects", "--repo=shop"), viewer_client.get("/effects").text:
        assert "in the 90 days before they went live or since." in said
        assert "No comment matched this rule in the periods that are compared." in said
