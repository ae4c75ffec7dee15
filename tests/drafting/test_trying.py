"""A draft is tried only on changes that it has not seen, and only a person approves it."""

import pytest

from reviews.drafting.examples import unseen
from reviews.drafting.guidance import Example
from reviews.drafting.present import as_part, present_policy, present_prompt
from reviews.models import AuditEntry, Experiment, Finding, PolicyVersion, Publication
from reviews.services.policy.drafts import add_to_draft
from tests.drafting.history import RULE, accepted, form_on, past_changes, press, refused, tried
from tests.reports import report

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("writer", ["qwen", ""])
def test_a_draft_is_tried_on_other_pull_requests_and_makes_no_version(
    history, model, ask, maintainer_client, api, writer
):
    draft = ask(writer)
    page = tried(maintainer_client, draft)
    sampled = [id for sample in draft.experiment.samples.all() for id in sample.rejected]
    pulls = Finding.objects.filter(id__in=sampled).values_list("pull_request", flat=True)
    assert sorted(pulls) == [7, 8, 9, 10, 11, 12]
    assert {example["pull_request"] for example in draft.examples} == {1, 2, 3, 4, 5, 6}
    assert "did better" in page and "using m. A vendor's bot" in page
    assert "raised again: 6 of 6 with the present prompt, and 0 with the drafted" in page
    assert not PolicyVersion.objects.exists() and present_prompt(history, "bug") == ""
    assert (
        "The drafted prompt, used by side B"
        in maintainer_client.get(draft.experiment.get_absolute_url()).text
    )
    [listed] = api.get("/api/v1/repos/shop/experiments").json()["results"]
    assert [side["version"] for side in listed["sides"]] == [None, None]


def test_a_pull_request_is_seen_through_any_of_its_commits():
    seen = [Example("a", False, "", pull_request=1), Example("b", False, "", commit="b" * 7)]
    repo = refused(pull=1, commit="a" * 40, category="style").repo
    refused(pull=None, commit="a" * 9)
    refused(pull=2, commit="b" * 40)
    refused(pull=2, commit="c" * 40)
    others = refused(pull=3, commit="d" * 40), refused(pull=None, commit="e" * 40)
    assert set(unseen(repo, "bug", seen)) == set(others)


def test_a_small_history_is_too_few_examples_to_tell(git, model, ask, maintainer_client):
    repo = past_changes(git, 3)
    draft = ask("qwen")
    assert "too few examples to try this" in press(maintainer_client, draft, **{"try": ""})
    commits = [git.commit("More", {"cart.py": f"{n}\n"}) for n in range(2)]
    git.sync()
    for commit in commits:
        accepted(repo=repo, pull=9, commit=commit, path="cart.py", line_start=1, line_end=1)
    page = tried(maintainer_client, draft)
    assert "too few examples to tell" in page and "the draft had seen: 1." in page


@pytest.mark.parametrize(
    ("is_silent", "conclusion"),
    [(lambda asked: RULE in asked, "lost accepted ones too"), (bool, "too few examples to tell")],
)
def test_a_reviewer_that_falls_silent_is_no_success(
    history, model, ask, maintainer_client, is_silent, conclusion
):
    draft, usual = ask("qwen"), model.answer
    model.answer = lambda asked: report() if is_silent(asked) else usual(asked)
    assert conclusion in tried(maintainer_client, draft)


def test_a_result_does_not_outlive_its_text(history, model, ask, maintainer_client, api):
    draft = ask("qwen")
    tried(maintainer_client, draft)
    assert "did better" in press(maintainer_client, draft, save="", text=f"{draft.text}\r\n")
    add_to_draft(history, {"prompts": {"instructions": "Be brief."}}, "cy")
    assert api.get(f"/api/v1/prompts/{draft.pk}").json()["experiment"]["policy_changed"]
    page = press(maintainer_client, draft, text="Say less.", start=draft.experiment_id)
    assert "did better" not in page and draft.experiment is None
    assert "no clear difference" in tried(maintainer_client, draft)

    press(maintainer_client, draft, text="Say more.", **{"try": ""})
    press(maintainer_client, draft, start=draft.experiment_id)
    edit = {"text": "Say nothing.", "revision": draft.revision}
    answer = api.patch(f"/api/v1/prompts/{draft.pk}", edit, content_type="application/json")
    assert answer.json()["experiment"] is None and Experiment.objects.first().state == "cancelled"


@pytest.fixture
def draft(ask):
    refused(pull=1), refused(pull=2)
    return ask()


def test_approving_changes_only_the_policys_draft_and_can_be_undone(draft, maintainer_client):
    before = present_policy(draft.repo)
    form = form_on(maintainer_client, draft) | {"text": "My own words."}
    assert "maintainer approved this text" in press(maintainer_client, draft, form, approve="")
    assert "has this prompt already" in press(maintainer_client, draft, form, approve="")
    assert present_prompt(draft.repo, "bug") == "My own words."
    assert not PolicyVersion.objects.exists() and not Publication.objects.exists()
    assert AuditEntry.objects.filter(action="prompt.approve", actor="maintainer").count() == 1
    press(maintainer_client, draft, undo="1")
    assert present_policy(draft.repo) == before


def test_a_prompt_that_the_person_has_not_seen_is_not_replaced(draft, maintainer_client):
    form = form_on(maintainer_client, draft)
    add_to_draft(draft.repo, as_part("bug", "Money is in cents."), "cy")
    page = press(maintainer_client, draft, form, approve="")
    assert present_prompt(draft.repo, "bug") == "Money is in cents."
    assert (
        'removed">\N{MINUS SIGN} Money is in cents.' in page
        and "replace the present prompt" in page
    )
    press(maintainer_client, draft, approve="")
    assert present_prompt(draft.repo, "bug") == draft.text
    press(maintainer_client, draft, undo="1")
    assert present_prompt(draft.repo, "bug") == "Money is in cents."


def test_undo_leaves_a_later_edit_of_the_policy(draft, maintainer_client):
    press(maintainer_client, draft, approve="")
    add_to_draft(draft.repo, as_part("bug", "Later."), "cy")
    assert "nothing was undone" in press(maintainer_client, draft, undo="1")
    assert present_prompt(draft.repo, "bug") == "Later."


def test_a_colleagues_edit_is_neither_lost_nor_approved_unseen(
    draft, maintainer_client, admin_client
):
    form = form_on(maintainer_client, draft)
    press(admin_client, draft, text="Theirs.", save="")
    page = press(maintainer_client, draft, form, text="Mine.", approve="")
    assert "admin changed this text" in page and "Mine.</textarea>" in page and "+ Theirs." in page
    assert (draft.text, present_prompt(draft.repo, "bug")) == ("Theirs.", "")
