"""Publishing to a git source with no forge. tests/forges/test_contract.py has the real Gitea."""

import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from knowledge.services import pins
from reviews.models import Job
from reviews.services.worker import work_until_idle
from tests.forges.fakes import connect

pytestmark = pytest.mark.django_db
PAGE, FILE, BRANCH = "/guide/publish?repo=shop", "REVIEW_GUIDE.md", "ocr-web/guide"


@pytest.fixture
def repo(git):
    for n in range(4):
        git.commit(f"fix: Tax {n}", {"pay/tax.py": str(n)})
    pins.add(synced := git.sync(), "", "Money is **never** a float.", "cy")
    return synced


@pytest.fixture
def publish(capsys):
    def run(*more):
        call_command("guide", *more, "--repo", "shop", "--publish")
        return "".join(capsys.readouterr())

    return run


def press(client, page=None, **more):
    shown = re.search(r'name="shown" value="(\w+)"', page or client.get(PAGE).text)[1]
    answer = client.post(PAGE, {"shown": shown} | more)
    work_until_idle()
    return client.get(answer.url).text if answer.status_code == 302 else answer.text


def test_a_guide_is_pushed_once_and_its_own_merge_does_not_change_it(repo, git, publish, settings):
    settings.PUBLIC_URL = "https://r.example"
    assert "+  Money is **never** a float." in publish("--dry-run")
    assert git.git("branch", "--list", "ocr-web/*") == ""
    assert "No forge is connected" in publish()
    text = git.git("show", f"{BRANCH}:{FILE}")
    assert text.startswith("<!-- ocr-web guide") and "](pay/tax.py)" in text
    assert "](https://r.example/guide/notes/" in text
    assert f"because {BRANCH} has this guide" in publish()
    git.now += timedelta(days=3)
    git.git("merge", "--no-ff", "-m", "Merge the guide", BRANCH)
    git.sync()
    assert "the default branch has this guide already" in publish()
    note = pins.add(repo, "", "More.", "cy")
    assert "was pushed" in publish()
    pins.remove(note, "cy")
    assert "still has another version" in publish()


def test_each_folder_has_its_own_branch_and_remembers_its_path(repo, git, publish):
    publish("pay", "--file", "docs/pay.md")
    publish()
    assert "has this guide already" in publish("pay")
    ours = git.git("branch", "--list", "ocr-web/*").split()
    assert [git.git("diff", "--name-only", "main", name) for name in ours] == [FILE, "docs/pay.md"]
    with pytest.raises(CommandError, match="holds the guide to pay"):
        publish("--file", "docs/pay.md")


@pytest.mark.parametrize("path", ["../a.md", ".GIT/a.md", "a.py", "a\n.md", "pay/tax.py/a.md"])
def test_a_bad_path_is_refused(repo, api, path):
    assert api.post("/api/v1/guide/publication?repo=shop", {"file": path}).status_code == 400


@pytest.mark.parametrize("folder", ["..", ".git", "a%0Ab"])
def test_a_folder_cannot_give_a_bad_path_either(repo, api, folder):
    answer = api.post(f"/api/v1/guide/publication?repo=shop&path={folder}")
    assert answer.status_code == 400 and "inside the repository" in answer.text


def test_an_older_guide_that_still_waits_does_not_replace_a_newer_one(repo, git, api, publish):
    assert api.post("/api/v1/guide/publication?repo=shop").status_code == 202
    pins.add(repo, "", "Newer.", "cy")
    publish()
    work_until_idle()
    assert "Newer." in git.git("show", f"{BRANCH}:{FILE}")


def test_a_file_that_people_wrote_is_only_replaced_on_request(repo, git, publish):
    git.commit("Ours", {FILE: "# By hand\n"})
    with pytest.raises(CommandError, match="ocr-web did not write it"):
        publish()
    assert "was pushed" in publish("--overwrite")


def test_an_edit_on_the_branch_after_the_preview_stops_the_job(repo, git, maintainer_client):
    assert "was pushed" in press(maintainer_client)
    pins.add(repo, "", "More.", "cy")
    page = maintainer_client.get(PAGE).text
    git.git("checkout", BRANCH)
    theirs = git.commit("Polish", {FILE: (git.path / FILE).read_text() + "By hand\n"})
    git.git("checkout", "main")
    page = press(maintainer_client, page, overwrite="on")
    assert "That happened after the preview" in page and "-By hand" in page
    assert "agree to overwrite" in press(maintainer_client, page)
    assert git.git("rev-parse", BRANCH) == theirs
    assert "was pushed" in press(maintainer_client, page, overwrite="on")
    assert git.git("rev-parse", f"{BRANCH}^") == theirs


def test_nobody_is_told_to_merge_a_guide_that_is_merged(repo, git, maintainer_client):
    assert "merge that branch yourself" in press(maintainer_client)
    git.git("merge", BRANCH)
    git.sync()
    page = maintainer_client.get(PAGE).text
    assert "nothing to publish" in page and "merge that branch yourself" not in page


def test_only_what_was_shown_is_published(repo, git, maintainer_client):
    page = maintainer_client.get(PAGE).text
    pins.add(repo, "", "Unseen.", "cy")
    assert "no longer those that you saw" in press(maintainer_client, page)
    assert git.git("branch", "--list", "ocr-web/*") == ""


def test_a_publication_that_lost_its_job_can_be_tried_again(repo, api, maintainer_client):
    assert api.post("/api/v1/guide/publication?repo=shop").status_code == 202
    assert "is being published" in maintainer_client.get(PAGE).text
    Job.objects.all().delete()
    assert "Try again" in maintainer_client.get(PAGE).text
    press(maintainer_client)
    assert api.get("/api/v1/guide/publication?repo=shop").json()["publication"]["committed"]


def test_when_the_forge_refuses_the_page_says_why_and_a_retry_opens_the_request(
    repo, github, maintainer_client
):
    connect(github, secret=github.token)
    github.fail("POST .*/pulls", 422, times=1)
    page = press(maintainer_client)
    assert "its pull request failed" in page and "422" in page
    assert "Open the pull request" in press(maintainer_client, page)
