"""Changing and deleting a repository on its pages."""

import html
import re

import pytest

from reviews.domain.outcomes.verdicts import Outcome
from reviews.gateways.vault import seal, unseal
from reviews.models import Finding, Repository
from reviews.services.verdicts.manual import set_verdict
from tests.factories import make_repo
from tests.reports import issue, report, upload
from tests.repos import GitRepo
from tests.threads import verdict

pytestmark = pytest.mark.django_db

SETTINGS = "/sources/shop/-/settings"


def git_form(page):
    """What a browser would send from the page's first form about git."""
    form = page.text.split("<h2>Git</h2>")[1].split("</form>")[0]
    inputs = re.findall(r'<input[^>]* name="(\w+)" value="([^"]*)"', form)
    areas = re.findall(r'<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', form, re.S)
    return {name: html.unescape(value) for name, value in inputs + areas}


def test_saving_one_setting_keeps_what_a_colleague_saved_meanwhile(admin_client):
    make_repo()
    opened = git_form(admin_client.get(SETTINGS))
    Repository.objects.update(sync_minutes=60, globs=["reports/**"])
    admin_client.post(SETTINGS, opened | {"default_branch": "trunk"})
    repo = Repository.objects.get()
    assert (repo.default_branch, repo.sync_minutes, repo.globs) == ("trunk", 60, ["reports/**"])


def test_another_git_source_is_previewed_and_takes_no_verdict(git, admin_client, tmp_path):
    upload(report(issue()), commit=git.commit(files={"cart.py": "a\nb\nc\n"}))
    git.commit(days=30)
    git.sync()
    other = GitRepo(tmp_path / "other")
    other.commit(files={"cart.py": "x\ny\nz\n"})

    asked = admin_client.post(
        SETTINGS, git_form(admin_client.get(SETTINGS)) | {"source": other.path}
    )
    assert Repository.objects.get().source == str(git.path)
    assert "unless the new source has them too: 2." in asked.text
    assert "is no longer read" in admin_client.post(SETTINGS, git_form(asked), follow=True).text
    assert other.sync().commits.count() == 1
    assert verdict(Finding.objects.get()) == ("ignored", "code")


@pytest.mark.parametrize("typed", ["", "new-token"])
def test_moving_to_another_host_says_what_becomes_of_the_token(admin_client, github, gitlab, typed):
    make_repo(source=f"{github.url}/shop", sealed_token=seal("old-token"))
    change = {"source": f"{gitlab.url}/shop", "token": typed}
    asked = admin_client.post(SETTINGS, git_form(admin_client.get(SETTINGS)) | change)
    assert ("token is forgotten" in asked.text) == (not typed)
    assert "old-token" not in asked.text
    saved = admin_client.post(SETTINGS, git_form(asked), follow=True)
    assert ("token was forgotten" in saved.text) == (not typed)
    assert unseal(Repository.objects.get().sealed_token) == typed


def test_deleting_a_repository_is_previewed(admin_client):
    upload(report(issue(), issue("Another")))
    set_verdict([Finding.objects.first()], Outcome.ACCEPTED, "alice")
    page = admin_client.get("/sources/shop/-/remove").text
    for said in "Findings deleted: 2.", "deleted with them: 1.", "other files deleted: 1.":
        assert said in page
    admin_client.post("/sources/shop/-/remove", {"name": "shop"})
    assert not Repository.objects.exists()


def test_adding_and_syncing_say_what_happened(git, admin_client):
    git.commit()
    for said in "shop was added.", "shop was here already.":
        assert said in admin_client.post("/sources/-/add", {"source": git.path}, follow=True).text
    assert "A sync was requested" in admin_client.post("/sources/shop/-/sync", follow=True).text
