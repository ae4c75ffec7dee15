"""A real Gitea organisation, and its real webhooks, sent to a running `ocr-web serve`."""

import json
from base64 import b64encode

import pytest

from reviews.models import Connection
from tests.servers import eventually, serving
from tests.sign_on.gitea import running_gitea

BEFORE = "def total(a, b):\n    checked(a)\n    return a + b\n"
AFTER = "def total(a, b):\n    checked(a)\n    return safe_add(a, b, limit=MAX)\n"


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as server:
        scopes = ["read:repository", "read:organization", "read:issue", "read:user"]
        server.token = server.call("POST", "users/root/tokens", name="ocr", scopes=scopes)["sha1"]
        yield server


def create(gitea, owner, name, **more):
    given = {"name": name, "auto_init": True, "default_branch": "main"} | more
    gitea.call("POST", f"orgs/{owner}/repos", **given)


def connect(cli, gitea, owner, *args):
    given = "--url", gitea.url, "--token-env", "TOKEN", "--webhook-secret-env", "SECRET"
    return cli("connect", "gitea", *given, "--org", owner, *args, TOKEN=gitea.token, SECRET="s3")


def test_an_organisation_is_added_and_followed_through_a_rename_and_a_removal(gitea, cli):
    gitea.call("POST", "orgs", username="acme")
    create(gitea, "acme", "shop")
    create(gitea, "acme", "vault", private=True)
    create(gitea, "acme", "empty", auto_init=False)
    gitea.call("PATCH", "repos/acme/shop", has_pull_requests=False, has_issues=False)
    create(gitea, "acme", "old")
    gitea.call("PATCH", "repos/acme/old", archived=True)
    gitea.call("POST", "user/repos", name="theirs", auto_init=True)
    gitea.call("POST", "repos/root/theirs/forks", organization="acme")
    said = connect(cli, gitea, "acme").stdout.splitlines()
    assert said[:5] == [
        "acme/empty: added as empty, open to everyone who logs in.",
        "acme/old: left out. It is archived.",
        "acme/shop: added as shop, open to everyone who logs in.",
        "acme/theirs: left out. It is a fork.",
        "acme/vault: added as vault, restricted.",
    ]
    assert "vault: 1 commit, 0 findings" in said

    cli("remove", "shop")
    gitea.call("PATCH", "repos/acme/vault", name="safe")
    create(gitea, "acme", "blog")
    done = cli("sync", "--json")
    assert [row["repo"] for row in json.loads(done.stdout)] == ["blog", "empty", "vault"]
    assert "acme/safe: here as vault, restricted. It was renamed from acme/vault." in done.stderr


def test_a_repository_of_a_private_organisation_counts_as_private(gitea, cli):
    gitea.call("POST", "orgs", username="hidden", visibility="private")
    create(gitea, "hidden", "plans")
    assert "as plans, restricted." in connect(cli, gitea, "hidden", "--dry-run").stdout


def test_webhooks_bring_a_new_repository_a_comment_and_code_evidence(gitea, cli, tmp_path):
    """Polling would take 15 minutes, so only a webhook can bring each of these in time."""
    gitea.call("POST", "orgs", username="live")
    connect(cli, gitea, "live")
    token, root = cli("token", "create", "tests").stdout.strip(), "repos/live/cart"
    with serving(tmp_path / "cli-home", token) as (_, http):

        def rows(path):
            return http.get(f"/api/v1/{path}").raise_for_status().json()["results"]

        config = {"url": str(http.base_url.join("/api/v1/hooks/1")), "secret": "s3"}
        hook = {"type": "gitea", "active": True, "config": config | {"content_type": "json"}}
        gitea.call("POST", "orgs/live/hooks", **hook, events=["repository", "pull_request"])
        create(gitea, "live", "cart", private=True)
        eventually(lambda: any(repo["last_synced_at"] for repo in rows("repos")))

        content = b64encode(BEFORE.encode()).decode()
        file = gitea.call("POST", f"{root}/contents/a.py", new_branch="fix", content=content)
        gitea.call("POST", f"{root}/pulls", head="fix", base="main", title="Add a total")
        remark = {"path": "a.py", "new_position": 3, "body": "This sum can overflow."}
        review = {"event": "COMMENT", "commit_id": file["commit"]["sha"], "comments": [remark]}
        gitea.call("POST", f"{root}/pulls/1/reviews", **review)
        [finding] = eventually(lambda: rows("findings"))
        assert (finding["path"], finding["pull_request"]) == ("a.py", 1)

        fix = {"content": b64encode(AFTER.encode()).decode(), "sha": file["content"]["sha"]}
        gitea.call("PUT", f"{root}/contents/a.py", branch="fix", **fix)
        # Gitea refuses to merge while it is still checking the push for conflicts.
        eventually(lambda: gitea.api.post(f"{root}/pulls/1/merge", json={"Do": "merge"}).is_success)
        eventually(lambda: rows("findings")[0]["outcome"] == "accepted")
        assert rows("findings")[0]["basis"] == "code"


def test_the_page_previews_an_organisation(gitea, admin_client):
    gitea.call("POST", "orgs", username="paged")
    create(gitea, "paged", "site")
    assert "+ Gitea / Forgejo" in admin_client.get("/connections").text
    admin_client.post(
        "/connections/new/gitea", {"name": "g", "url": gitea.url, "secret": gitea.token}
    )
    page = admin_client.get(
        f"/connections/{Connection.objects.get().pk}/organisation?org=paged"
    ).text
    assert "To add: 1." in page and "CI artifacts" not in page
