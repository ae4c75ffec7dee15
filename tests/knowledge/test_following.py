"""A draft follows the decisions and patterns that were sent to it, or there is a warning."""

import pytest

from knowledge.models import Decision, Pattern
from knowledge.services import patterns
from reviews.services.policy import drafts
from tests.factories import make_repo
from tests.knowledge.pages import draft, post, save_version

pytestmark = pytest.mark.django_db


@pytest.fixture
def shop():
    return make_repo()


@pytest.fixture
def sent(api, shop):
    id = post(api, "decisions", repo="shop", title="Use Redis", paths=["auth/**"]).json()["id"]
    post(api, f"decisions/{id}/policy")
    return f"/decisions/{id}"


@pytest.fixture
def pattern():
    return patterns.import_text("{id: no-eval, regex: 'eval', fix: Parse it}", "cy").patterns[0]


def texts(repo):
    return [entry.text for entry in draft(repo).decisions]


def test_the_draft_follows_an_edit(maintainer_client, shop, sent):
    maintainer_client.post(f"{sent}/edit", {"title": "Use cookies"})
    assert [(e.text, e.paths) for e in draft(shop).decisions] == [("Use cookies", ())]
    assert "Redis" not in save_version(shop).text


def test_the_draft_follows_a_successor_and_its_deletion(api, shop, sent):
    old = Decision.objects.get().pk
    new = post(api, "decisions", repo="shop", title="Use cookies", replaces=old).json()["id"]
    assert texts(shop) == ["Use cookies"]
    api.patch(f"/api/v1{sent}", {"title": "Use Valkey"}, "application/json")
    assert texts(shop) == ["Use cookies"]
    api.delete(f"/api/v1/decisions/{new}")
    assert texts(shop) == ["Use Valkey"]


def test_deleting_a_superseded_decision_leaves_its_successors_entry(api, shop, sent):
    post(api, "decisions", repo="shop", title="Use cookies", replaces=Decision.objects.get().pk)
    api.delete(f"/api/v1{sent}")
    assert texts(shop) == ["Use cookies"]


def test_a_deletion_is_previewed_and_leaves_the_draft(maintainer_client, shop, sent):
    assert "The draft of shop loses the entry" in maintainer_client.get(f"{sent}/remove").text
    assert texts(shop) == ["Use Redis"]
    maintainer_client.post(f"{sent}/remove")
    assert (texts(shop), Decision.objects.count()) == ([], 0)


def test_wording_typed_into_the_draft_stays_with_a_warning(maintainer_client, shop, sent):
    entry = {"id": Decision.objects.get().key, "text": "Use Redis, says the editor"}
    drafts.add_to_draft(shop, {"decisions": [entry]}, "bo")
    page = maintainer_client.post(f"{sent}/edit", {"title": "Use cookies"}, follow=True)
    assert texts(shop) == ["Use Redis, says the editor"]
    assert "The draft of shop has different wording" in page.text


def test_a_saved_version_that_is_left_behind_is_named(maintainer_client, api, shop, sent):
    save_version(shop)
    answer = api.patch(f"/api/v1{sent}", {"title": "Use cookies"}, "application/json").json()
    assert "Version 1 of shop has different wording" in answer["warnings"][0]
    assert "Version 1 of shop keeps the entry" in maintainer_client.get(f"{sent}/remove").text
    page = maintainer_client.post(f"{sent}/remove", follow=True)
    assert "Version 1 of shop still tells reviewers not to raise" in page.text


def test_every_draft_follows_a_pattern(maintainer_client, shop, pattern):
    other = make_repo("other")
    for repo in None, shop:
        patterns.send_to_policy([pattern], repo, "cy")
    url = pattern.get_absolute_url()
    maintainer_client.post(url, {"id": "no-eval", "regex": "exec", "save": ""})
    assert [(p.regex, p.fix) for r in (None, shop) for p in draft(r).patterns] == [("exec", "")] * 2
    maintainer_client.post(url, {"id": "no-exec", "regex": "exec", "save": ""})
    assert [p.id for r in (None, shop, other) for p in draft(r).patterns] == ["no-exec"] * 2
    assert "The draft of the base policy loses" in maintainer_client.get(f"{url}/remove").text
    maintainer_client.post(f"{url}/remove")
    assert (draft(None).patterns, draft(shop).patterns, Pattern.objects.count()) == ((), (), 0)


def test_a_repository_that_inherits_a_pattern_gets_no_copy_of_its_own(api, shop, sent, pattern):
    patterns.send_to_policy([pattern], None, "cy")
    save_version(None)
    answer = api.patch(f"/api/v1/patterns/{pattern.pk}", {"regex": "exec"}, "application/json")
    assert [p.regex for p in draft(shop).patterns] == ["eval"]
    [warning] = answer.json()["warnings"]
    assert "Version 1 of the base policy has different wording" in warning


def test_an_import_names_the_repository_that_has_the_old_pattern(shop, pattern):
    patterns.send_to_policy([pattern], shop, "cy")
    save_version(shop)
    [warning] = patterns.import_text("{id: no-eval, regex: exec}", "cy").warnings
    assert "Version 1 of shop has different wording for no-eval" in warning


def test_sending_a_pattern_sends_what_is_typed(maintainer_client, shop, pattern):
    typed = {"id": "no-eval", "regex": r"\beval\(", "send": ""}
    maintainer_client.post(f"{pattern.get_absolute_url()}?repo=shop", typed)
    assert [p.regex for p in draft(shop).patterns] == [Pattern.objects.get().regex] == [r"\beval\("]
    assert draft(None).patterns == ()
