"""Versions and drafts that were stored as whole texts keep their policies, and follow the base."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.policy.drafts import not_following
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts, versions
from tests.policy.editors import drafted, rules

BEFORE = [("reviews", "0002_rollup_triggers")]
BASE = rules(max_nits=3, deny_phrases="[a, b]")
OWN = rules(max_nits=1, deny_phrases="[b, own]")
DRAFTS = {
    "drafting": OWN + "  min_line_count: 4  # Small changes are fine\n",
    "broken": OWN + "  ignore_files: [*.lock\n",
    "first": policy_file.stamped(rules(max_nits=3, deny_phrases="[a]"), 1),
}


@pytest.fixture
def old(transactional_db):
    """The tables as they were before a repository's own values were stored."""
    apps = MigrationExecutor(connection).migrate(BEFORE).apps
    yield [apps.get_model("reviews", n).objects for n in ("Repository", "PolicyVersion", "Tuning")]
    migrate()


def migrate():
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def test_versions_and_drafts_keep_their_policies_and_then_follow_the_base(old):
    repos, stored, tunings = old
    base = stored.create(number=1, text=policy_file.stamped(BASE, 1))
    for name in "plain", "drafting", "broken", "first", "missed":
        repo, parent = repos.create(name=name), None
        if name != "first":
            parent = stored.create(
                repo=repo, number=1, text=OWN, base=None if name == "missed" else base
            )
        draft = DRAFTS.get(name, "")
        tunings.create(repo=repo, draft=draft, draft_parent=parent if draft else None)
    texts = dict(stored.values_list("pk", "text"))
    migrate()

    repo = Repository.objects.in_bulk(field_name="name")
    assert dict(PolicyVersion.objects.values_list("pk", "text")) == texts
    assert {name: drafts.open_draft(repo[name])[0] for name in DRAFTS} == DRAFTS
    assert [t.repo.name for t in Tuning.objects.exclude(base_problem="")] == ["missed"]

    versions.set_policy(None, rules(max_nits=9, deny_phrases="[a, b, new]"), "bo")
    text, revision = drafts.open_draft(repo["broken"])
    drafts.save_draft(repo["broken"], text.replace("*.lock", '"*.lock"]'), revision, "bo")
    found = {name: drafted(repo[name]).noise_filter for name in repo}
    assert {name: (f.max_nits, *f.deny_phrases) for name, f in found.items()} == {
        "plain": (1, "b", "new", "own"),
        "drafting": (1, "b", "new", "own"),
        "broken": (1, "b", "new", "own"),
        "first": (9, "a", "new"),
        "missed": (1, "a", "b", "new", "own"),
    }
    assert (found["drafting"].min_line_count, found["broken"].ignore_files) == (4, ("*.lock",))
    assert policy_file.parse(newest(repo["plain"]).text).noise_filter == found["plain"]
    assert not Tuning.objects.exclude(base_problem="")


def test_a_first_draft_from_before_any_base_keeps_what_it_removed(old):
    repos, _, tunings = old
    text = "schema: 1\nmodes:\n  deep: {strength: deep}\n"
    tunings.create(repo=repos.create(name="shop"), draft=text)
    migrate()
    assert drafts.open_draft(Repository.objects.get())[0] == text


def test_a_first_draft_that_missed_a_base_change_is_marked_until_it_is_edited(old):
    repos, stored, tunings = old
    texts = [policy_file.stamped(rules(max_nits=number), number) for number in (1, 2)]
    for number, text in enumerate(texts, 1):
        stored.create(number=number, text=text)
    for name, text in zip(["before", "early", "late"], [rules(max_nits=7), *texts], strict=True):
        tunings.create(repo=repos.create(name=name), draft=text + "  min_line_count: 4\n")
    migrate()
    early = Repository.objects.get(name="early")
    versions.catch_up(early, "sync")
    assert [tuning.repo.name for tuning in not_following(None)] == ["before", "early"]
    assert drafted(early).noise_filter.max_nits == 1

    drafts.reset_to_base(early, ("noise_filter", "max_nits"), "bo")
    assert drafted(early).noise_filter.max_nits == 2
    assert not not_following(early)
