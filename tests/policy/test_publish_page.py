"""What publishing does to each repository, and what the pages then say of it."""

import json
import os
import re
import subprocess
import sys

import pytest

from reviews.models import Publication, Tuning
from reviews.queries.policy.versions import newest
from reviews.services.policy import publish, versions
from reviews.services.worker import work_until_idle
from tests.policy.test_publishing import BRANCH, PATH, edit, push, state, text
from tests.repos import GitRepo

pytestmark = pytest.mark.django_db


@pytest.fixture
def repo(git):
    git.commit("Start", {"cart.py": "a\n"})
    return git.sync()


@pytest.fixture
def blog(tmp_path):
    (git := GitRepo(tmp_path / "blog")).commit("Start", {"post.py": "a\n"})
    return git


def merge(git, name="shop"):
    git.git("merge", BRANCH)
    git.sync(name)


def hidden(page, name):
    return dict(re.findall(rf'name="({name})" value="(\w+)"', page.text))


def send(client, address):
    client.post(address, hidden(client.get(address), r"shown-\d+"))
    work_until_idle()
    return client.get(address).text


def test_a_reviewer_ticked_for_several_repositories_is_added_to_each_ones_own(
    git, repo, blog, admin_client
):
    push(repo, text(max_nits=3), ["gemini"])
    push(blog.sync("blog"), text(max_nits=3), ["bugbot"])
    send(admin_client, "/publish?repo=shop&repo=blog&chosen=1&target=claude")
    assert dict(Tuning.objects.values_list("repo__name", "targets")) == {
        "shop": ["gemini", "claude"],
        "blog": ["claude", "bugbot"],
    }
    assert {".cursor", "REVIEW.md"} <= {*blog.git("ls-tree", "--name-only", BRANCH).split()}

    send(admin_client, "/publish?repo=shop&chosen=1&target=claude")
    assert ".gemini" not in git.git("ls-tree", "--name-only", BRANCH)


def test_a_repository_that_had_everything_is_not_said_to_have_been_pushed_to(
    git, repo, blog, admin_client
):
    push(repo, text(max_nits=3))
    merge(git)
    versions.set_policy(blog.sync("blog"), text(max_nits=1), "bo")
    page = send(admin_client, "/publish?repo=shop&repo=blog")
    assert "was pushed to main" not in page
    assert "Nothing was pushed, because main already had v1" in page
    assert "v1 was pushed to ocr-web/policy" in page


def test_the_same_request_twice_is_one_publication(git, repo):
    versions.set_policy(repo, text(max_nits=3), "bo")
    first, second = (publish.request(repo, "bo", ["claude"]) for _ in range(2))
    publish.publish_pending(repo)
    assert first == second == Publication.objects.get(committed=True)
    assert git.git("rev-list", "--count", f"main..{BRANCH}") == "1"


@pytest.mark.parametrize("stated", [1, 2])
def test_an_edit_in_git_is_named_as_drift_until_it_is_published_and_merged(
    git, repo, admin_client, stated
):
    push(repo, text(max_nits=3), ["claude"])
    merge(git)
    git.commit("Edit", {PATH: f"schema: 1\nversion: {stated}\nnoise_filter: {{max_nits: 2}}\n"})
    git.sync()
    assert state(repo) == "drifted"
    for address in "/tuning", "/publish?repo=shop":
        said = " ".join(re.sub(r"<.*?>", "", admin_client.get(address).text).split())
        assert "Edited in the repository: noise_filter.max_nits" in said
        assert re.search(r"differ from what v2 writes: \S* ?REVIEW\.md", said)
    push(repo)
    assert state(repo) == "proposed"
    merge(git)
    assert state(repo) == "live"


def test_files_that_an_earlier_release_wrote_are_not_said_to_be_live_or_edited(
    git, repo, admin_client, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr("reviews.services.policy.drift.EDITION", 1)
        earlier.setattr("reviews.formats.targets.claude.guidance", lambda *a, **k: "Old words.")
        push(repo, text(max_nits=3), ["claude"])
        merge(git)
        assert state(repo) == "live"
    git.sync()
    assert state(repo) == "drifted"
    assert "Nobody has edited these files" in admin_client.get("/publish?repo=shop").text
    git.commit("Edit", {"REVIEW.md": "Ours.\n"})
    git.sync()
    assert "differ from what v1 writes" in admin_client.get("/publish?repo=shop").text


def test_an_edit_in_git_that_leaves_nothing_to_publish_is_live(git, repo):
    push(repo, text(max_nits=3))
    merge(git)
    git.commit("Edit", {PATH: "schema: 1\nversion: 2\nnoise_filter: {max_nits: 2}\n"})
    git.sync()
    assert (newest(repo).number, state(repo)) == (2, "live")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"REVIEW.md": "# Rewritten\n"}, "<code>REVIEW.md</code>"),
        ({PATH: None}, "The policy file was removed from main."),
    ],
)
def test_a_published_file_that_is_overwritten_or_removed_is_named(
    git, repo, admin_client, files, said
):
    push(repo, text(max_nits=3), ["claude"])
    merge(git)
    git.commit("Tidy", files)
    git.sync()
    assert state(repo) == "drifted"
    assert said in admin_client.get("/tuning").text
    push(repo)
    merge(git)
    assert state(repo) == "live"


def test_a_conflict_shows_both_values_and_a_choice_is_only_for_those(git, repo, admin_client):
    push(repo, text(max_nits=3))
    merge(git)
    versions.set_policy(repo, text(max_nits=1), "bo")
    edit(git, "main", "max_nits: 3", "max_nits: 5")
    git.sync()
    page = admin_client.get("/publish?repo=shop")
    assert re.findall(r"<td data-label=.*<code>(.*)</code>", page.text) == ["1", "5"]

    edit(git, "main", "max_nits: 5", "max_nits: 6")
    git.sync()
    choice = {"theirs": "", **hidden(page, "seen")}
    page = admin_client.post("/publish/resolve?repo=shop", choice, follow=True)
    assert "changed since you saw it" in page.text
    assert re.findall(r"<td data-label=.*<code>(.*)</code>", page.text) == ["1", "6"]


def test_the_list_says_that_all_follow_the_base_only_while_they_do(repo, admin_client):
    assert "Every repository inherits this version" not in admin_client.get("/tuning").text
    versions.set_policy(None, "schema: 1\nmodes: {night: {strength: deep}}", "bo")
    versions.set_policy(repo, "schema: 1\ndefault_mode: night\nmodes: {night: {}}", "bo")
    assert "Every repository inherits this version" in admin_client.get("/tuning").text
    versions.set_policy(None, "schema: 1", "bo")
    assert "Every repository inherits this version" not in admin_client.get("/tuning").text
    for address in "/tuning", "/publish?repo=shop":
        assert "there is no mode" in admin_client.get(address).text


AWKWARD = {
    "REVIEW.md": "# Notes\n\tTabbed, and\u2028on\xa0one line",
    ".coderabbit.yaml": "\ufeffreviews:\r\n  profile: 'chill'\r\n  poem: true",
    ".pr_agent.toml": "[config]\r\na = 1\nb = 2\r\nc = 3\n",
}


def test_dropping_the_targets_gives_back_line_ends_and_byte_order_marks(git, repo):
    start = git.commit("Notes", AWKWARD)
    push(repo, "schema: 1\ndefault_mode: deep", ["claude", "coderabbit", "pr-agent"])
    merge(git)
    assert git.git("diff", "--numstat", start, "--", ".pr_agent.toml").split()[1] == "0"
    push(repo, targets=[])
    assert git.git("diff", "--name-only", start, BRANCH) == PATH


def test_a_dry_runs_diff_applies_and_gives_what_is_then_pushed(cli, git, tmp_path):
    stale = ".github/instructions/ocr-web-9.instructions.md"
    git.commit("Start", AWKWARD | {stale: "Old"})
    cli("add", git.path)
    (tmp_path / "p.yaml").write_text(text(max_nits=3))
    cli("policy", "set", "p.yaml", "--repo", "shop")
    command = ["policy", "publish", "--repo", "shop"]
    command += ["--target=claude", "--target=coderabbit", "--target=pr-agent"]

    with (tmp_path / "dry.patch").open("w") as out:
        run = [sys.executable, "-m", "ocr_web", *command, "--dry-run"]
        env = os.environ | {"OCR_WEB_HOME": str(tmp_path / "cli-home")}
        subprocess.run(run, stdout=out, env=env, cwd=tmp_path, check=True)
    git.git("apply", "--index", str(tmp_path / "dry.patch"))
    assert json.loads(cli(*command, "--json").stdout)["committed"] is True
    assert git.git("write-tree") == git.git("rev-parse", BRANCH + "^{tree}")
    assert "Nothing was pushed" in cli(*command).stdout


def test_the_header_names_none_of_several_repositories_and_carries_no_ticks_to_another(
    repo, blog, admin_client
):
    blog.sync("blog")
    page = admin_client.get("/publish?repo=shop&repo=blog&chosen=1&target=claude").text
    selector = re.search(r'(?s)<form class="scope".*?</form>', page)[0]
    assert not re.search(r'"(shop|blog)" selected', selector)
    assert "claude" not in selector


def test_an_earlier_publication_is_not_told_as_the_present_state(git, repo, admin_client):
    push(repo, text(max_nits=3))
    assert "Last publication" in admin_client.get("/publish?repo=shop").text
