"""A repository's policy is the base policy with its own values over it."""

import pytest

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import choose_mode
from reviews.formats.config import policy_file
from reviews.models import Tuning
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts, versions
from tests.factories import make_repo
from tests.policy.editors import drafted, rules

pytestmark = pytest.mark.django_db

PATH = ".ocr/policy.yaml"


def base(text):
    return versions.set_policy(None, text, "bo")


def saved(repo):
    return policy_file.parse(newest(repo).text)


def edit(repo, old, new):
    text, revision = drafts.open_draft(repo)
    assert old in text
    drafts.save_draft(repo, text.replace(old, new), revision, "bo")


def commit(repo):
    return drafts.commit_draft(repo, None, "bo", "")


def modes(*names):
    return "schema: 1\nmodes:\n" + "".join(f"  {name}: {{when: always}}\n" for name in names)


@pytest.mark.parametrize("had_a_base", [True, False])
def test_a_base_change_reaches_a_first_draft(had_a_base):
    repo = make_repo()
    if had_a_base:
        base(rules(max_nits=3))
    drafts.add_to_draft(repo, {"noise_filter": {"deny_phrases": ["own"]}}, "bo")
    base(rules(max_nits=4, deny_phrases="[team]"))
    shown = drafted(repo).noise_filter
    commit(repo)
    assert (shown.max_nits, shown.deny_phrases) == (4, ("team", "own"))
    assert saved(repo).noise_filter == shown


@pytest.mark.parametrize(("keep_ours", "value"), [(True, 1), (False, 5)])
def test_a_base_change_arrives_during_a_conflict(git, keep_ours, value):
    git.commit("Policy", {PATH: rules(max_nits=3)})
    versions.set_policy(repo := git.sync(), rules(max_nits=1), "bo")
    git.commit("More nits", {PATH: rules(max_nits=5)})
    git.sync()
    base(rules(min_severity="high"))
    assert saved(repo).noise_filter.min_severity == "high"
    versions.resolve_conflict(repo, keep_ours, "bo")
    assert (saved(repo).noise_filter.min_severity, saved(repo).noise_filter.max_nits) == (
        "high",
        value,
    )


def test_a_new_repository_with_its_own_file_gets_the_base(git):
    base(rules(max_nits=3, min_severity="high"))
    git.commit("Policy", {PATH: rules(max_nits=1)})
    kept = saved(repo := git.sync()).noise_filter
    git.sync()
    assert (kept.max_nits, kept.min_severity, newest(repo).number) == (1, "high", 2)


def test_a_repository_that_cannot_follow_is_marked_until_it_can(admin_client):
    base(modes("a", "b"))
    versions.set_policy(repo := make_repo(), modes("a") + "default_mode: a\n", "bo")
    base(modes("b") + "noise_filter: {max_nits: 2}\n")
    assert "there is no mode" in admin_client.get("/policy?repo=shop").text
    assert "v2" in Tuning.objects.get(repo=repo).base_problem
    edit(repo, "default_mode: a", "default_mode: b")
    commit(repo)
    assert (saved(repo).noise_filter.max_nits, list(saved(repo).modes)) == (2, ["b"])
    assert not Tuning.objects.get(repo=repo).base_problem


def test_a_first_draft_that_cannot_follow_is_marked():
    base(modes("a", "b"))
    drafts.add_to_draft(repo := make_repo(), {"default_mode": "a"}, "bo")
    base(modes("b"))
    assert "there is no mode 'a'" in Tuning.objects.get(repo=repo).base_problem


def test_modes_keep_the_order_of_the_base():
    base(modes("a", "b"))
    versions.set_policy(repo := make_repo(), "schema: 1\nmodes:\n  b: {fail_on: high}\n", "bo")
    base(modes("hot", "a", "b"))
    assert choose_mode(saved(repo), ["x.py"], "main", 1) == "hot"
    base(modes("b", "hot", "a"))
    assert (list(saved(repo).modes), saved(repo).modes["b"].fail_on) == (["b", "hot", "a"], "high")


def test_a_mode_that_a_repository_put_first_stays_before_those_it_was_before():
    base(modes("a", "b"))
    versions.set_policy(repo := make_repo(), modes("own", "a", "b"), "bo")
    base(modes("b", "a", "last"))
    assert list(saved(repo).modes) == ["own", "b", "a", "last"]


def test_an_own_value_stays_own_when_the_base_passes_through_it():
    base(rules(max_nits=3))
    versions.set_policy(repo := make_repo(), rules(max_nits=5), "bo")
    for nits in 5, 7:
        base(rules(max_nits=nits))
    assert saved(repo).noise_filter.max_nits == 5


def test_an_inherited_entry_that_was_removed_stays_removed():
    base(rules(deny_phrases="[a, b]"))
    edit(repo := make_repo(), "[a, b]", "[b]")
    commit(repo)
    for phrases in "[b]", "[a, b, c]":
        base(rules(deny_phrases=phrases))
    versions.set_policy(repo, newest(repo).text + "  max_nits: 1\n", "bo")
    assert saved(repo).noise_filter.deny_phrases == ("b", "c")


def test_a_record_with_an_own_value_follows_the_base_and_outlives_it():
    pattern = "schema: 1\npatterns:\n  - {id: p, regex: %s, severity: low}\n"
    base(pattern % "old")
    edit(repo := make_repo(), "low", "high")
    commit(repo)
    for text in pattern % "new", "schema: 1\n":
        base(text)
        assert [(p.regex, p.severity) for p in saved(repo).patterns] == [("new", "high")]


def test_a_rollback_does_not_undo_the_base():
    base(rules(min_severity="low"))
    first = versions.set_policy(repo := make_repo(), rules(max_nits=1), "bo")
    versions.set_policy(repo, rules(max_nits=2), "bo")
    base(rules(min_severity="high"))
    versions.roll_back(first, "bo")
    assert (saved(repo).noise_filter.max_nits, saved(repo).noise_filter.min_severity) == (1, "high")


def test_an_entry_is_removed_from_a_draft_by_its_id():
    repo, entries = make_repo(), [{"id": id, "text": "Settled"} for id in "ab"]
    drafts.add_to_draft(repo, {"decisions": entries}, "bo")
    assert drafts.drafted_entries("decisions", "a") == [(repo, entries[0])]
    assert [drafts.remove_from_draft(repo, "decisions", "a", "bo") for _ in "12"] == [True, False]
    assert [entry.id for entry in drafted(repo).decisions] == ["b"]


def test_a_file_can_name_an_inherited_mode_as_its_default():
    base(modes("docs"))
    versions.set_policy(repo := make_repo(), "schema: 1\ndefault_mode: docs", "bo")
    assert saved(repo).default_mode == "docs"
    with pytest.raises(UserError, match="line 2: default_mode: there is no mode 'dogs'"):
        versions.set_policy(repo, "schema: 1\ndefault_mode: dogs", "bo")
