"""The check against GitHub's published schemas finds faults, and the client reads its examples."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import pytest

from reviews.forges.github.client import GitHub
from reviews.formats import registry
from tests.forges.fake_github import API, FakeGitHub
from tests.forges.schemas import VARIABLE, published
from tests.loopback import Loopback, Reply

PULLS = f"{API}/repos/acme/shop/pulls"


@pytest.fixture(autouse=True)
def schemas():
    if not published():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"The GitHub stand-in was not checked against GitHub's schemas: {VARIABLE} is not set")
    return published()


def violations(method, path, spoil=lambda github: None, **sent):
    github = FakeGitHub()
    github.comment(github.open(), "Overflow", "bo")
    spoil(github)
    with pytest.raises(AssertionError), github, suppress(httpx.RemoteProtocolError):
        headers = {"Authorization": "Bearer good"}
        httpx.request(method, github.url + path, headers=headers, trust_env=False, **sent)
    return " ".join(github.violations)


@pytest.mark.parametrize(
    ("method", "path", "body", "fault"),
    [
        ("GET", f"{PULLS}/1/threads", None, "no such route"),
        ("GET", f"{PULLS}?since=2026-01-01", None, "no parameter since"),
        ("GET", f"{PULLS}?state=merged", None, "'merged' is not one of"),
        ("GET", f"{PULLS}?per_page=all", None, "not of type 'integer'"),
        ("POST", PULLS, {"head": "topic"}, "'base' is a required property"),
        ("PATCH", f"{PULLS}/1", {"description": "Why"}, "'description' was unexpected"),
    ],
)
def test_a_request_that_github_would_not_take_fails_the_test(method, path, body, fault):
    assert fault in violations(method, path, json=body)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [({"resolved": True}, "'resolved' was unexpected"), ({"id": "7"}, "not of type 'integer'")],
)
def test_an_answer_that_github_would_not_give_fails_the_test(fields, fault):
    assert fault in violations("GET", f"{PULLS}/1/comments", lambda g: g.comments[0].update(fields))


@pytest.mark.parametrize(
    ("asked", "answer", "fault"),
    [
        ("nickname", {"nickname": "al"}, "Cannot query field 'nickname'"),
        ("login", {"login": None}, "Cannot return null"),
        ("login", {"login": "alice", "name": "Alice"}, "not of the shape asked for"),
    ],
)
def test_graphql_is_checked_both_ways(asked, answer, fault):
    def spoil(github):
        github.own["POST /api/graphql"] = {"data": {"viewer": answer}}

    query = {"query": f"{{ viewer {{ {asked} }} }}"}
    assert fault in violations("POST", "/api/graphql", spoil, json=query)


def test_the_client_and_the_reader_understand_githubs_own_examples(schemas):
    """The stand-in's answers are small. These have every field."""

    def example(request):
        return schemas.example(request.method, request.path.removeprefix(API))

    with Loopback() as server, GitHub(server.url, "good") as client:
        server.routes = {"POST /api/graphql": Reply({}, 403), f"GET {API}/.*": example}
        assert client.projects("github")[0].project == "octocat/Hello-World"
        requests = [client.request("a/b", 1), *next(client.requests_since("a/b", None)).requests]
        snapshot = client.threads("a/b", 1, "", "a" * 40)
        assert client.archives("a/b", ["*"], datetime(2000, 1, 1, tzinfo=UTC))
    said = registry.read(json.dumps(snapshot).encode())
    kinds = {comment.kind for comment in said.discussion.comments}
    assert (kinds, said.problems) == ({"inline", "review", "annotation"}, ())
    # The example of a conversation is an issue's, which the reader passes over.
    assert snapshot["issue_comments"][0]["body"]
    assert len(registry.read(json.dumps(requests).encode()).discussion.requests) == 2
