"""What a finding's page says about where and when it was raised."""

from datetime import timedelta

import pytest

from reviews.pull_requests.posts import address_of
from tests.factories import WHEN, make_finding
from tests.pull_requests.rows import bot_post, make_post, make_posting, words_of

pytestmark = pytest.mark.django_db


def test_it_lists_each_time_with_a_link(viewer_client):
    finding = make_finding(pull_request=7, placement="inline", times_seen=2)
    post, url = bot_post(), "https://forge.example/pull/7#r1"
    make_posting(finding, post, is_repeat=True, posted_at=WHEN + timedelta(days=1))
    make_post(source_id="1", kind="inline", url=url, deleted=True)
    make_posting(finding, thread_id="1")
    page = viewer_client.get(finding.get_absolute_url())
    said = "Raised 2 times on the forge inline deleted on the forge 2026-03-04 review body repeat"
    assert said in words_of(page)
    assert f'href="{url}"' in page.text
    assert f'href="{address_of("shop", 7, post.source_id)}"' in page.text
    assert "Seen in" not in page.text


def test_it_says_when_its_comment_was_deleted(viewer_client):
    for deleted in False, True:
        page = viewer_client.get(make_finding(deleted=deleted).get_absolute_url())
        assert ("Its comment was deleted on the forge" in words_of(page)) == deleted


def test_a_finding_that_quotes_no_code_shows_it_from_git(viewer_client, git):
    reviewed = git.commit("Add", {"cart.py": "first = 1\nflagged = 2\nlast = 3\n"})
    git.commit("Change", {"cart.py": "first = 1\nrewritten = 2\nlast = 3\n"})
    place = {"path": "cart.py", "line_start": 2, "line_end": 2, "placement": "body"}
    repo = git.sync()
    known, lost = (make_finding(repo=repo, commit=sha, **place) for sha in (reviewed, "f" * 40))
    assert "cart.py:2 flagged = 2 Evidence" in words_of(viewer_client.get(known.get_absolute_url()))
    assert "git does not have the commit" in words_of(viewer_client.get(lost.get_absolute_url()))
