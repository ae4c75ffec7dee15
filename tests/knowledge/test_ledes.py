"""The sentence that each knowledge page opens with."""

import html
import re

import pytest

from knowledge.models import Decision
from knowledge.services import decisions, patterns
from tests.factories import make_finding, make_repo
from tests.links.fakes import event, flagged_then_moved
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
WARNING = "Auth session storage in Redis loses sessions on a restart."


def lede(client, url):
    found = re.search(r'<p class="lede">(.*?)</p>', client.get(url).text)
    return html.unescape(found[1]) if found else ""


def test_a_search_says_what_became_of_its_findings(admin_client):
    make_finding("Redis is slow here")
    assert lede(admin_client, "/search?q=redis") == "Found 1 result."
    thread(comment(1, WARNING), reply(2, "This is intentional, sessions are short-lived."))
    assert lede(admin_client, "/search?q=redis") == (
        "Found 2 results. Of the findings on this page, the team accepted 0 and refused 1."
    )
    assert lede(admin_client, "/search?q=kafka") == ""


def test_loose_matches_on_later_pages_do_not_outvote_the_close_ones(admin_client):
    for n in range(20):
        make_finding(f"A retry charges card {n} twice", outcome="false_positive", basis="manual")
    for n in range(30):
        make_finding(f"Log charge {n} in cents", outcome="accepted", basis="code")
    assert lede(admin_client, "/search?q=why+do+we+retry+the+charge") == (
        "Found 50 results. Of the findings on this page, the team accepted 0 and refused 20."
    )


def test_a_superseded_decision_is_not_counted_and_says_so(admin_client):
    assert lede(admin_client, "/decisions") == "The team has not recorded a decision yet."
    repo = make_repo()
    old = decisions.save(Decision(repo=repo, title="Sessions live in Redis"), "cy")
    assert lede(admin_client, old.get_absolute_url()).startswith("The team has settled this")
    new = Decision(repo=repo, title="Sessions in Redis get lost", kind=Decision.Kind.LOOK_FOR)
    decisions.save(new, "cy", supersedes=old)
    assert lede(admin_client, "/decisions") == "The team has 1 current decision."
    assert lede(admin_client, old.get_absolute_url()).startswith("A later decision has replaced")
    assert "should look for this" in lede(admin_client, new.get_absolute_url())


def test_a_guide_counts_its_rules_and_decisions(admin_client, git):
    git.commit("Add rules", {"CONTRIBUTING.md": "# Rules\n\n- Never use `float` for money.\n"})
    git.sync()
    assert lede(admin_client, "/guide") == "This guide lists 1 written rule."
    for title in "Sessions live in Redis", "Prices are in cents":
        decisions.save(Decision(repo=make_repo(), title=title), "cy")
    assert lede(admin_client, "/guide") == (
        "This guide lists 1 written rule and 2 recorded decisions."
    )


def test_recurring_and_rejected_points_are_counted(admin_client):
    for number in 1, 2, 3:
        finding = make_finding(WARNING, path=f"auth/{number}.py")
        type(finding).objects.filter(pk=finding.pk).update(
            change=f"#{number}", outcome="wont_fix", basis="manual"
        )
    assert lede(admin_client, "/recurring") == (
        "1 point keeps coming back. It was raised in 3 changes."
    )
    assert lede(admin_client, "/decisions").endswith(
        "1 point keeps being refused, and could be recorded as a decision."
    )


def test_patterns_are_counted_by_whether_history_matches_them(admin_client):
    make_finding("Input is evaluated", code="eval(text)")
    patterns.import_text("- {id: eval, regex: eval}\n- {id: exec, regex: exec}", "cy")
    assert lede(admin_client, "/patterns") == "Past findings match 1 of the library's 2 patterns."


def test_errors_and_tickets_say_what_reviews_found(admin_client, api, git, jira):
    jira.connect(secret="")
    flagged_then_moved(git)
    for one in event(), event("/srv/app/other.py", eventID="a" * 32):
        api.post("/api/v1/incidents", one, "application/json")
    assert lede(admin_client, "/errors") == "Reviews had flagged 1 of 2 errors."
    assert lede(admin_client, "/tickets") == "Your review history is linked to 1 Jira ticket."
    assert lede(admin_client, "/tickets/SHOP-1") == "This ticket has 2 findings, with 0 still open."
