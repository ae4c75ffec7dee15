"""What only Gitea's poster does, on a real Gitea."""

import pytest

from reviews.gateways.http import ServiceError
from tests.bot.hosts.base import WRITERS
from tests.bot.hosts.gitea import GiteaHost
from tests.bot.test_posters import finding
from tests.bot.test_posters_faults import PASSED, opened

pytestmark = pytest.mark.django_db


def test_an_unfinished_review_is_not_published_and_a_403_names_the_scope(gitea_host, poster_for):
    host, (poster, request) = gitea_host, opened(gitea_host, poster_for)

    def draft(by, body):
        placed = {"path": "cart.py", "new_position": 5, "body": body}
        host.call(by, "POST", "pulls/1/reviews", event="PENDING", body="Draft", comments=[placed])

    draft(host.bot, finding("a", 5).body)
    draft("bo", "I am not sure yet.")
    assert poster.comments(1) == []
    poster.post_review(request, "Body", [finding("a", 5)])
    assert len(host.line_comments(1)) == 1
    draft(host.bot, "A person's words.")
    with pytest.raises(ServiceError, match="unfinished review"):
        poster.post_review(request, "Body", [finding("b", 6)])
    states = [review["state"] for review in host.call("root", "GET", "pulls/1/reviews")]
    assert sorted(states) == ["COMMENT", "PENDING", "PENDING"]

    host.grant(host.bot, "read")
    with pytest.raises(ServiceError, match="write access to the repository"):
        poster.set_check(request, PASSED)
    poster.client.credentials().update(Authorization=f"token {host.token_for('read:issue')}")
    with pytest.raises(ServiceError, match="needs the scope write:issue"):
        poster.say(1, "Summary")


def test_a_team_that_only_reads_is_never_taken_for_writers(gitea_host, poster_for):
    host, poster, server = gitea_host, poster_for(gitea_host.connect()), gitea_host.server

    def team(level, member):
        units = dict.fromkeys(["repo.code", "repo.issues", "repo.pulls"], level)
        about = {"name": f"{host.name}-{level}", "permission": level, "units_map": units}
        path = f"teams/{server.call('POST', 'orgs/acme/teams', **about)['id']}"
        server.call("PUT", f"{path}/repos/{host.project}")
        server.call("PUT", f"{path}/members/{member}")
        return path

    def writers():
        return [login for login in ("alice", "bo", "eve", "nobody") if poster.may_write(login)]

    host.call("root", "DELETE", "collaborators/bo")
    writing = team("write", "bo")
    assert writers() == ["alice", "bo"]
    # Gitea now lists eve as an assignee too, and does not show the bot who is in which team.
    reading = team("read", "eve")
    assert "eve" in [person["login"] for person in host.call(host.bot, "GET", "assignees")]
    assert writers() == []
    server.call("PUT", f"{writing}/members/{host.bot}")
    # Root owns the organisation, and alice is a collaborator in no team.
    assert (writers(), poster.may_write("root")) == (["bo"], True)
    host.grant(host.bot, "admin")
    assert writers() == ["alice", "bo"]
    host.grant(host.bot, "write")
    server.call("PUT", f"{reading}/members/{host.bot}")
    assert writers() == ["alice", "bo"]


def test_a_persons_repository_and_a_request_without_a_branch(gitea_host, poster_for, tmp_path):
    host = GiteaHost(tmp_path / "own", gitea_host.server, gitea_host.hooks, owner="alice")
    poster = poster_for(host.connect())
    assert [login for login in (*WRITERS, "eve") if poster.may_write(login)] == [*WRITERS]
    # Someone who may only read can open a request in this way, so it counts as a fork's.
    host.work.commit("Add a cart", {"cart.py": "a = 1\n"})
    host.work.git("push", "-q", host._remote("eve", host.project), "HEAD:refs/for/main/cart")
    [request] = poster.open_requests()
    assert (request.author, request.is_fork) == ("eve", True)
