"""What only GitLab's poster does."""

import pytest

from reviews.forges.posting import BadPosition
from reviews.gateways.http import ServiceError
from tests.bot.hosts.gitlab_api import FORK_ID
from tests.bot.test_posters import BEFORE, finding
from tests.bot.test_posters_faults import PASSED, opened

pytestmark = pytest.mark.django_db

DRAFT = "POST .*/draft_notes$"


def test_the_drafts_of_a_run_that_stopped_are_not_published(gitlab_host, poster_for):
    host, (poster, request) = gitlab_host, opened(gitlab_host, poster_for)
    comments = [finding("a", 5), finding("b", 6)]
    host.fake.fail_after(DRAFT)
    host.fake.fail("bulk_publish", 500, times=1)
    for left in 1, 2:
        with pytest.raises(ServiceError):
            poster.post_review(request, "", comments)
        assert (len(host.fake.drafts[1]), poster.comments(1)) == (left, [])
    poster.post_review(request, "", comments)
    assert [comment.line for comment in host.line_comments(1)] == [5, 6]
    assert (host.fake.drafts[1], len(host.reviews(1))) == ([], 1)


def test_a_persons_own_draft_is_neither_deleted_nor_published(gitlab_host, poster_for):
    host, (poster, request) = gitlab_host, opened(gitlab_host, poster_for)
    host.fake.drafts[1].append(own := {"id": 1, "note": "I am not sure yet."})
    poster.post_review(request, "", [finding("a", 5), finding("b", 6)])
    assert [comment.line_end for comment in poster.comments(1)] == [5, 6]
    assert host.fake.drafts[1] == [own]


def test_an_error_is_a_refusal_only_while_nothing_is_published(gitlab_host, poster_for):
    host, (poster, request) = gitlab_host, opened(gitlab_host, poster_for)
    comments = [finding("a", 5)]
    with pytest.raises(ServiceError, match="no diff") as early:
        poster.post_review(request.model_copy(update={"head": "f" * 40}), "", comments)
    assert (early.value.is_refusal, early.value.is_passing) == (True, True)
    host.fake.fail(DRAFT, 400, times=1)
    with pytest.raises(BadPosition):
        poster.post_review(request, "", comments)
    host.fake.fail("GET .*/discussions", 429, times=1, Retry_After=60)
    with pytest.raises(ServiceError) as late:
        poster.post_review(request, "", comments)
    assert (late.value.is_refusal, len(host.line_comments(1))) == (False, 1)


def test_the_summary_keeps_its_id_when_someone_replies_to_it(gitlab_host, poster_for):
    host, (poster, _) = gitlab_host, opened(gitlab_host, poster_for)
    poster.say(1, "<!-- ocr-web:summary -->\nOne")
    [before] = poster.comments(1)
    host.answer(1, host.conversation(1)[0], "Thanks.")
    assert poster.comments(1)[0] == before
    assert before.author == poster.login() == host.bot


def test_a_suggestion_reaches_back_from_the_comments_line(gitlab_host, poster_for):
    assert poster_for(gitlab_host.connect()).suggestion_info(5, 7) == "suggestion:-2+0"


def test_a_status_joins_the_pipeline_that_decides_the_merge(gitlab_host, poster_for):
    host, (poster, request) = gitlab_host, opened(gitlab_host, poster_for)
    fake, refs = host.fake, "refs/merge-requests/1"

    def joined():
        poster.set_check(request, PASSED)
        return fake.statuses[-1]["pipeline_id"]

    def trial_merge(commit):
        other = fake.repo.git("commit-tree", "-m", "Base", "-p", "main", "main^{tree}")
        return fake.repo.git("commit-tree", "-m", "Merge", "-p", other, "-p", commit, "main^{tree}")

    assert joined() == fake.pipelines[0]["id"]
    of_branch = fake.add_pipeline(request.head, request.branch)
    assert joined() == of_branch
    own = fake.add_pipeline(request.head, f"{refs}/head", "merge_request_event")
    fake.add_pipeline(request.head, request.branch)
    assert joined() == own
    # One for the merged result of another commit, and then of this one.
    fake.add_pipeline(trial_merge("main"), f"{refs}/merge", "merge_request_event")
    assert joined() == own
    merged = fake.add_pipeline(trial_merge(request.head), f"{refs}/merge", "merge_request_event")
    assert joined() == merged
    assert [pipeline["source"] for pipeline in fake.pipelines].count("external") == 1


def test_a_forks_status_is_not_put_on_a_branch_of_the_project(gitlab_host, poster_for):
    host, poster = gitlab_host, poster_for(gitlab_host.connect())
    request = poster.request(host.open({"cart.py": BEFORE}, by="eve", fork=True))
    host.fake.add_pipeline(request.head, request.branch, project_id=FORK_ID)
    poster.set_check(request, PASSED)
    assert host.fake.statuses[0]["ref"] == "refs/merge-requests/1/head"
