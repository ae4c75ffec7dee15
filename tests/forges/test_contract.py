"""What every forge must do: Gitea as the real server, GitHub and GitLab as stand-ins.

The tests that only Gitea needs are here too, so that one server is enough.
"""

import re
from base64 import b64encode
from datetime import timedelta

import pytest
from django.utils import timezone

from knowledge.curating import publishing
from knowledge.services import pins
from reviews.domain.errors import UserError
from reviews.forges.registry import FORGES
from reviews.forges.spec import Ability
from reviews.gateways.http import ServiceError
from reviews.inbox.working import work_off
from reviews.models import Finding, WebhookEvent
from reviews.queries.policy.versions import standings
from reviews.services import connections
from reviews.services.forge.threads import refresh_request
from reviews.services.policy import publish, versions
from reviews.services.sync import rebuild_repository, sync_repository
from tests.forges.fakes import connect
from tests.loopback import Loopback
from tests.servers import eventually

pytestmark = pytest.mark.django_db

NITPICKS = """**Actionable comments posted: 0**

<details>
<summary>🧹 Nitpick comments (1)</summary><blockquote>

<details>
<summary>cart.py (1)</summary><blockquote>

`2-3`: **Name the total.**

A reader cannot tell what it sums.

</blockquote></details>

</blockquote></details>
"""
# docs/measurements.md has these. They are for a request on which nothing was said, and for one
# with a review body, a comment in the conversation and one thread of two comments.
CALLS = {
    "github": {"listing": 3, "silent": 2, "discussed": 5},
    "gitlab": {"listing": 1, "silent": 0, "discussed": 2},
    "gitea": {"listing": 2, "silent": 0, "discussed": 6},
}


def synced(forge, repo=None):
    forge.settle()
    sync_repository(repo := repo or connect(forge, secret=forge.token))
    return repo


def said(repo, kind):
    records = (comment.record for comment in repo.comments.filter(kind=kind))
    return sorted(record.body for record in records if not record.deleted)


def outcomes():
    return dict(Finding.objects.values_list("message", "outcome"))


def an_hour_passes(repo):
    repo.requests.exclude(refreshed_at=None).update(
        refreshed_at=timezone.now() - timedelta(hours=2)
    )


def client_of(forge):
    return FORGES[forge.kind].client(forge.url, forge.token)


def test_threads_are_read_with_their_replies_reactions_resolution_and_merge(forge):
    number = forge.open()
    leak = forge.comment(number, "The file is never closed", forge.bot, line=1)
    overflow = forge.comment(number, "The total can overflow", forge.bot, line=2)
    printed = forge.comment(number, "Use the logger", "bo", line=3)
    forge.answer(number, leak, "False positive.", "alice")
    forge.thumb_down(overflow, "alice")
    forge.resolve(printed)
    forge.merge(number)
    repo = synced(forge)
    for _ in "synced", "rebuilt":
        rows = Finding.objects.values_list("path", "line_end", "reviewer_kind", "outcome")
        assert sorted(rows)[:2] == [("cart.py", n, "ai", "false_positive") for n in (1, 2)]
        assert sorted(rows)[2][:3] == ("cart.py", 3, "human")
        assert len(rows) == 3
        rebuild_repository(repo)
    resolved = {int(c.source_id) for c in repo.comments.all() if c.record.resolved}
    assert resolved == {printed}
    request = repo.requests.get()
    facts = request.state, request.title, request.author, request.branch
    assert facts == ("merged", "Add a cart", "alice", "topic-1")
    assert (len(request.head), len(request.merge_commit)) == (40, 40)


def test_a_body_or_a_remark_alone_is_read_and_so_are_edits_and_deletions(forge):
    reviewed, talked = forge.open(), forge.open()
    forge.review(reviewed, NITPICKS, forge.bot)
    remark = forge.say(talked, "We keep totals in cents.", "bo")
    repo = synced(forge)
    found = Finding.objects.get()
    place = found.pull_request, found.path, found.line_start, found.line_end, found.placement
    assert place == (reviewed, "cart.py", 2, 3, "body")
    assert "We keep totals in cents." in said(repo, "conversation")

    forge.edit(remark, "We keep totals in whole cents.")
    synced(forge, repo)
    assert "We keep totals in whole cents." in said(repo, "conversation")

    # No forge lists a deletion or a reaction, so these wait until the request is looked at again.
    forge.delete(remark)
    an_hour_passes(repo)
    synced(forge, repo)
    assert not [body for body in said(repo, "conversation") if "cents" in body]


def test_calls_are_few_and_a_sync_with_no_news_makes_none_for_any_request(forge, calls):
    forge.largest_page, cost = 100, CALLS[forge.kind]
    forge.open()
    repo = synced(forge)
    assert len(calls) == cost["listing"] + cost["silent"]

    number = forge.open()
    forge.review(number, "Two things.", "bo")
    forge.say(number, "Thanks.", "alice")
    forge.answer(number, forge.comment(number, "Overflow", forge.bot), "Fixed.", "alice")
    calls.clear()
    synced(forge, repo)
    # Gitea takes a call for each review with line comments, and one for each of those.
    assert len(calls) == cost["listing"] + cost["discussed"]

    calls.clear()
    stored = repo.artifacts.count()
    synced(forge, repo)
    assert (len(calls), repo.artifacts.count()) == (cost["listing"], stored)

    calls.clear()
    an_hour_passes(repo)
    synced(forge, repo)
    assert (len(calls), repo.artifacts.count()) == (sum(cost.values()), stored)

    calls.clear()
    forge.say(number, "One more thing.", "bo")
    refresh_request(repo, number)
    assert len(calls) == 1 + cost["discussed"]
    assert "One more thing." in said(repo, "conversation")


def test_the_projects_of_an_organisation_and_of_a_user_are_listed(forge):
    forge.add_project("acme/api", private=True)
    forge.add_project("acme/old", archived=True)
    forge.add_project("acme/new", empty=True)
    forge.add_project("bo/notes")
    with client_of(forge) as client:
        listed = {p.project: (p.private, p.archived, p.empty) for p in client.projects("acme")}
        [own] = client.projects("bo")
        assert "acme/api" in {project.project for project in client.projects("")}
        with pytest.raises(ServiceError, match="404"):
            client.projects("nobody")
    assert listed == {
        "acme/api": (True, False, False),
        "acme/old": (False, True, False),
        "acme/new": (False, False, True),
    }
    assert (own.clone_url, own.fork) == (f"{forge.url}/bo/notes.git", False)


def test_a_connection_is_tested_and_a_wrong_token_is_named(forge):
    forge.open()
    connection = connect(forge, secret=forge.token).forge
    assert connections.check(connection).startswith("Signed in as alice. Repositories tested")
    connections.save(connection, "tests", secret="wrong")
    with pytest.raises(UserError, match="wrong or have expired"):
        connections.check(connection)


def test_a_forge_that_has_no_ci_artifacts_says_so(forge):
    with client_of(forge) as client:
        if Ability.CI_ARTIFACTS in FORGES[forge.kind].abilities:
            assert client.archives(forge.project, ["review"], timezone.now()) == []
        else:
            with pytest.raises(UserError, match="Upload the report"):
                client.archives(forge.project, ["review"], timezone.now())


def test_proposing_twice_leaves_one_request(forge):
    forge.merge(forge.open())
    if forge.kind == "gitea":
        forge.token = forge.token_for("write:repository")
        forge.call("bo", "POST", "contents/b.py", new_branch="policy", content="YQ==")
    with client_of(forge) as client:
        urls = {client.propose(forge.project, "policy", "main", title, "Why") for title in "AB"}
        assert (len(urls), client.request(forge.project, 2)["title"]) == (1, "B")


def test_gitea_tells_replies_from_further_findings_and_keeps_their_ids(gitea):
    number, bot = gitea.open(), gitea.bot
    first, second = gitea.review(number, "Two", bot, [(2, "It can overflow"), (2, "Name it well")])
    gitea.answer_on_the_web(number, second, "Won't fix, out of scope.", "alice")
    gitea.answer(number, second, "Understood.", bot)
    repo = synced(gitea)
    before = dict(Finding.objects.values_list("source_id", "pk"))
    assert outcomes() == {"It can overflow": "open", "Name it well": "wont_fix"}

    gitea.comment(number, "It can overflow", bot)
    third = gitea.comment(number, "The variable b is not defined", bot)
    gitea.answer(number, third, "False positive.", "bo")
    gitea.review(number, "Draft", "alice", [(1, "Only a draft")], event="PENDING")
    synced(gitea, repo)
    after = dict(Finding.objects.values_list("source_id", "pk"))
    assert after == before | {str(third): after[str(third)]}
    assert outcomes()["The variable b is not defined"] == "false_positive"
    assert Finding.objects.get(source_id=first).postings.count() == 2


def test_gitea_pages_a_list_that_names_no_next_page(gitea):
    number = gitea.open()
    # The tests' server gives at most 5 to a page.
    for n in range(7):
        gitea.call("bo", "POST", f"pulls/{number}/reviews", event="COMMENT", body=f"Round {n}")
    assert len(said(synced(gitea), "review")) == 7


def test_giteas_own_webhooks_fetch_only_their_request(gitea, client, calls):
    gitea.open()
    number, repo = gitea.open(), connect(gitea, secret=gitea.token)
    with Loopback() as relay:
        relay.routes["POST /"] = {}
        config = {"url": f"{relay.url}/", "content_type": "json", "secret": "hook-secret"}
        events = ["pull_request", "pull_request_review", "pull_request_comment", "issue_comment"]
        gitea.call(
            "alice", "POST", "hooks", type="gitea", active=True, events=events, config=config
        )
        gitea.comment(number, "It can overflow", gitea.bot)
        gitea.say(number, "Thanks.", "alice")
        issue = gitea.call("bo", "POST", "issues", title="No request")["number"]
        gitea.say(issue, "Nor is this about one.", "bo")
        eventually(lambda: len(relay.requests) >= 3)

    def deliver(sent, body):
        headers = {name: value for name, value in sent.headers.items() if name.startswith("X-")}
        url = f"/api/v1/hooks/{repo.forge_id}"
        return client.post(url, body, "application/json", headers=headers).status_code

    assert deliver(relay.requests[0], relay.requests[0].body + b" ") == 401
    assert {deliver(sent, sent.body) for sent in relay.requests * 2} == {202}
    numbers = list(WebhookEvent.objects.values_list("number", flat=True))
    assert (len(numbers), numbers.count(number), set(numbers)) == (3, 2, {number, None})
    work_off(repo)
    assert (list(outcomes()), said(repo, "conversation")) == (["It can overflow"], ["Thanks."])
    assert not [path for path in calls if path.endswith("/pulls") or "/pulls/1" in path]


def test_giteas_token_serves_git_and_a_policy_goes_live_through_a_pull_request(gitea):
    number = gitea.open()
    gitea.comment(number, "The total can overflow", gitea.bot)
    gitea.merge(number)
    repo = connect(gitea, secret=gitea.token_for("write:repository", "read:issue"))
    repo.source = f"{gitea.url}/{gitea.project}.git"
    repo.save()
    synced(gitea, repo)
    # The commented line was merged as it was, which only the request's own commits show.
    assert (repo.commits.count(), Finding.objects.get().outcome) == (2, "ignored")

    for nits in 3, 2:
        versions.set_policy(repo, f"schema: 1\nnoise_filter:\n  max_nits: {nits}\n", "bo", "Fewer")
        wish = publish.request(repo, "bo")
        publish.publish_pending(repo)
    wish.refresh_from_db()
    [proposal] = gitea.call("bo", "GET", "pulls?state=open")
    assert (wish.url, proposal["title"][-9:]) == (proposal["html_url"], "version 2")
    gitea.merge(proposal["number"])
    synced(gitea, repo)
    assert standings([repo])[0].state == "live"


def test_gitea_gets_the_guide_as_one_request_and_its_links_work_there(gitea):
    gitea.make()
    rules = b64encode(b"# Contributing\n\n- Never store money as a float in this code base.\n")
    gitea.call("bo", "POST", "contents/CONTRIBUTING.md", content=rules.decode())
    repo = connect(gitea, secret=gitea.token_for("write:repository", "read:issue"))
    repo.source = f"{gitea.url}/{gitea.project}.git"
    repo.save()
    sync_repository(repo)

    def published():
        seen = publishing.preview(repo, "", "docs/guide.md", fetch=True)
        return publishing.publish_now(seen, "bo").url

    first = published()
    pins.add(repo, "", "Ask **Bo** first.", "cy")
    assert published() == first
    [proposal] = gitea.call("bo", "GET", "pulls?state=open")
    assert proposal["html_url"] == first
    gitea.merge(proposal["number"])
    sync_repository(repo)
    text = gitea.server.api.get(f"{gitea.root}/raw/docs/guide.md").text
    assert "Ask **Bo** first." in text
    assert set(re.findall(r"\]\((.*?)\)", text)) == {"../CONTRIBUTING.md?display=source#L3"}
    assert (published(), gitea.call("bo", "GET", "pulls?state=open")) == ("", [])
