"""Each tuning page opens with a sentence that is computed from its data."""

import pytest

from reviews.models import Repository
from reviews.services.policy.versions import set_policy
from tests.factories import make_finding
from tests.policy.test_publishing import BRANCH, push, text

pytestmark = pytest.mark.django_db


def test_publish_names_a_reviewer_that_the_policy_matches_but_is_not_ticked(git, viewer_client):
    git.commit()
    set_policy(git.sync(), text(min_severity="medium"), "bo")
    make_finding(reviewer="gemini-code-assist[bot]", placement="inline", severity="low")
    said = "This policy matches comments by Gemini"
    assert said in viewer_client.get("/publish?repo=shop").text
    assert said not in viewer_client.get("/publish?repo=shop&chosen=1&target=gemini").text


def test_the_pages_say_what_is_live(git, viewer_client):
    def page(url):
        return viewer_client.get(url).text

    git.commit("Start", {"cart.py": "a\n"})
    repo = git.sync()
    Repository.objects.create(name="blog")
    first = set_policy(repo, text(max_nits=3), "bo")
    assert "A policy is live in 0 of 2 repositories." in page("/tuning")
    assert "This policy has 1 version. No version is live." in page("/versions?repo=shop")
    assert "the newest version, and it is not live." in page(first.get_absolute_url())
    preview = page("/publish?repo=shop&chosen=1&target=claude")
    assert "Publishing will push to the branch ocr-web/policy. 2 files change." in preview

    push(repo, text(max_nits=2))
    assert "Publishing will push" not in page("/publish?repo=shop")
    git.git("merge", BRANCH)
    live = git.sync().policies.get(number=2)
    assert "A policy is live in 1 of 2 repositories." in page("/tuning")
    assert "This policy has 2 versions. Version 2 is live." in page("/versions?repo=shop")
    assert "This version is live." in page(live.get_absolute_url())
    assert "A newer version has been saved since this one." in page(first.get_absolute_url())
