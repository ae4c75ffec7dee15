from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviews.domain.policy.schema import NoiseFilter
from reviews.models import AuditEntry, Connection
from reviews.moderation import switching
from reviews.moderation.models import Act, Moderation
from reviews.moderation.reach import Switches
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.replay import rule_id
from reviews.services.verdicts import evidence
from tests.effects.test_effects import go_live
from tests.factories import make_finding, make_repo
from tests.moderation.rows import make_act
from tests.pull_requests.rows import make_post, make_posting, words_of

pytestmark = pytest.mark.django_db

PAGE, API = "/moderation?repo=shop", "/api/v1/repos/shop/moderation"
RULE = rule_id("mute: style")


def connect(kind):
    repo = make_repo()
    repo.forge, repo.project = Connection.objects.create(name=kind, kind=kind), "acme/shop"
    repo.save()
    return repo


@pytest.fixture
def repo():
    go_live()
    return connect("github")


def folded(**fields):
    finding = make_finding(reviewer="Copilot", pull_request=7)
    thread = make_posting(finding, reviewer="Copilot").thread_id
    act = make_act(finding, thread_id=thread, **fields)
    evidence.settle([finding.id])
    return act


def post(client, address, **fields):
    return words_of(client.post(address, fields, follow=True))


def test_the_page_says_what_stands_in_the_way(viewer_client):
    make_posting(make_finding(), make_post(), reviewer="coderabbitai[bot]")
    said = words_of(viewer_client.get(PAGE))
    assert "not connected to GitHub or GitLab" in said
    assert "has no policy on its default branch" in said
    assert "1 more finding is in a review's body" in said
    connect("gitea")
    assert "has no way to fold a comment" in words_of(viewer_client.get(PAGE))
    connect("github")
    folded(state=Act.State.CANNOT, why=Act.Why.REFUSED)
    Moderation.objects.update(is_refused=True)
    said = words_of(viewer_client.get(PAGE))
    assert "Give it write access" in said
    assert "token may not fold it" in said


def test_the_lists_open_with_where_it_is_on_and_how_much_is_folded(repo, viewer_client):
    make_repo("attic")
    switching.switch(repo, "Copilot", "dry_run", "cy")
    page = words_of(viewer_client.get("/moderation"))
    assert "not switched on in any of these repositories. It is in a dry run in 1 repo" in page
    switching.switch(repo, "Copilot", "on", "cy")
    assert "Moderation is on in 1 of 2 repositories." in words_of(viewer_client.get("/moderation"))
    folded()
    folded(state=Act.State.SAMPLE)
    page = words_of(viewer_client.get("/moderation/acts?repo=shop"))
    assert "Folded on the forge: 1 of the 2 comments in this list." in page


def test_a_switch_never_overrules_one_that_the_person_has_not_seen(repo, maintainer_client):
    def switch(mode, seen):
        wish = {"reviewer": "Copilot", "mode": mode, "seen": seen}
        return post(maintainer_client, "/moderation/shop/-/switch", **wish)

    assert "only lists what it would fold" in switch("dry_run", seen="off")
    assert "Nothing was changed." in switch("dry_run", seen="off")
    assert "someone switched it" in switch("on", seen="off")
    assert "on, dry_run or off" in switch("loud", seen="dry_run")
    assert Switches(repo).mode(repo.pk, "Copilot") == "dry_run"
    assert "Moderation is on for 1 reviewer." in switch("on", seen="dry_run")
    assert AuditEntry.objects.filter(action="moderation.switch").count() == 2


def test_the_visible_share_takes_only_a_percentage(repo, maintainer_client):
    assert "A random 25%" in post(maintainer_client, "/moderation/shop/-/share", percent="25")
    for wrong in "", "101", "-1", "2.5", "9" * 5000:
        said = post(maintainer_client, "/moderation/shop/-/share", percent=wrong)
        assert "a whole number from 0 to 100" in said
        assert "A random 25%" in said


def test_acts_are_filtered_alike_in_the_page_and_the_api(repo, viewer_client, api):
    style, other = folded(), folded(rule="deny_phrases: <b>", reviewer="gemini")
    sample = folded(state=Act.State.SAMPLE, url="javascript:alert(1)")
    for query, wanted in {
        "": [sample, other, style],
        f"rule={RULE}": [sample, style],
        f"rule={RULE}&state=folded": [style],
        "reviewer=gemini": [other],
        "outcome=accepted": [],
    }.items():
        page = viewer_client.get(f"/moderation/acts?repo=shop&{query}")
        assert list(page.context["page"]) == wanted
        assert not any(bad in page.text for bad in ("<b>", "javascript:", "/undo"))
        listed = api.get(f"{API}/acts?{query}").json()["results"]
        assert [row["id"] for row in listed] == [act.pk for act in wanted]
    assert api.get(f"{API}/acts?state=lost").status_code == 400


def test_a_findings_page_says_what_folded_it_and_undoes_that(repo, maintainer_client):
    act = folded()
    address, undo = act.finding.get_absolute_url(), f"/moderation/acts/{act.pk}/undo"
    page = maintainer_client.get(address)
    assert "Moderation folded this comment (just now), by the rule “mute: style”." in words_of(page)
    assert undo in page.text
    said = post(maintainer_client, undo, next=address)
    assert "being undone Undone by maintainer." in said
    assert "is left out of all rates" not in said
    assert "Nothing was changed" in post(maintainer_client, undo)


def test_undoing_a_rule_is_previewed_shows_progress_and_can_be_resumed(repo, maintainer_client):
    folded(), folded(), folded(state=Act.State.SAMPLE), folded(rule="max_nits: 1")
    address = f"/moderation/shop/-/rules/{RULE}"
    assert "2 comments will be unfolded" in words_of(maintainer_client.get(f"{address}/undo"))
    assert not Act.objects.filter(state="undoing")
    said = post(maintainer_client, f"{address}/undo")
    assert "2 comments are still to be unfolded" in said
    assert "1 comment is folded." in said
    assert "Undone by maintainer, so it folds nothing." in said
    assert "so it folds nothing" not in post(maintainer_client, f"{address}/resume")
    assert maintainer_client.get("/moderation/shop/-/rules/unknown/undo").status_code == 404


def test_the_api_switches_all_or_nothing_and_undoes(repo, api):
    def patch(**body):
        return api.patch(API, body, content_type="application/json")

    first, _ = folded(), folded()
    assert patch(visible_percent=5, reviewers={"Copilot": "on", "": "on"}).status_code == 400
    assert patch(visible=5).status_code == 400
    assert api.get(API).json()["visible_percent"] == 10
    shown = patch(visible_percent=5, reviewers={"Copilot": "on"}, earlier=True).json()
    assert (shown["visible_percent"], shown["reviewers"][0]["mode"]) == (5, "on")
    assert (shown["rules"][0]["comments"], shown["rules"][0]["flagged"]) == ({"folded": 2}, False)
    undo = f"/api/v1/moderation/acts/{first.pk}/undo"
    assert [api.post(undo).status_code for _ in "12"] == [202, 200]
    assert api.post(f"{API}/rules/{RULE}/undo").json() == {"unfolding": 1}
    assert api.get(API).json()["rules"][0]["undone_at"]
    assert api.post(f"{API}/rules/{RULE}/resume").json() == {"resumed": True}
    assert api.post(f"{API}/rules/unknown/undo").status_code == 404


def test_the_pages_queries_do_not_grow_with_the_acts(repo, viewer_client):
    def queries_with(rules):
        for n in rules:
            folded(rule=f"deny_phrases: {n}"), folded(rule=f"deny_phrases: {n}", state="sample")
        viewer_client.get(PAGE)
        with CaptureQueriesContext(connection) as queries:
            viewer_client.get(PAGE), viewer_client.get("/moderation/acts?repo=shop")
        return len(queries)

    assert queries_with(range(1)) == queries_with(range(1, 12))


def test_a_comment_that_was_answered_after_folding_is_not_said_to_be_visible(repo, viewer_client):
    answered = {"state": Act.State.LEFT_ALONE, "why": Act.Why.ANSWERED}
    still = "It had been folded before that, and the answer did not unfold it."
    folded(**answered, minimised=False, resolved=False)
    assert still not in words_of(viewer_client.get(PAGE))
    folded(**answered, resolved=True)
    said = words_of(viewer_client.get(PAGE))
    assert still in said
    assert "1 more was folded and then answered, which does not unfold it." in said
    call_command("moderate", "list", "--repo=shop", stdout=(out := StringIO()))
    assert out.getvalue().count(still) == 1


def test_a_back_test_does_not_say_that_past_comments_were_folded(repo):
    switching.switch(repo, "Copilot", "on", "bo")
    make_posting(make_finding(reviewer="Copilot", category="style", placement="inline"))
    summary = backtest(repo, NoiseFilter(mute=[{"category": "style"}])).summary()
    assert "Back-test on 1 past finding:" in summary
    assert "Copilot: 1 enforced, 0 only asked (1 by moderation)" in summary
