"""Undoing takes back what moderation did, and nothing else."""

import pytest
from django.core.management import CommandError

from reviews.domain.policy.schema import NoiseFilter
from reviews.models import AuditEntry
from reviews.moderation import undoing
from reviews.moderation.working import moderate
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.replay import rule_id
from reviews.services.sync import sync_request
from tests.moderation.team import PHRASE, RULE


def test_an_undone_comment_is_unfolded_counts_again_and_is_never_folded_again(on_each):
    team = on_each
    id, other = team.folded_comment(body=(body := f"A {PHRASE}!"), line=50), team.folded_comment()
    [undone] = team.command("undo", team.act(id).pk, "--json")
    assert (undone["state"], undone["undone_by"]) == ("undone", "command line")
    assert not (team.marks(id) or team.finding(id).suppressed) and team.is_folded(other)

    writes, again = team.writes(), team.post(body, line=50)
    team.command("undo", team.act(id).pk)
    team.command("run")
    assert (team.fate(again), team.writes()) == ("left_alone undone", writes)
    assert AuditEntry.objects.filter(action="moderation.undo").count() == 1


def test_undo_leaves_what_someone_else_has_done_since(on_github):
    team = on_github
    resolved, hidden = team.folded_comment(), team.folded_comment()
    team.fake.reopen(resolved)
    team.fake.resolve(resolved, "bo")
    team.fake.minimised[hidden] = "spam"
    team.command("undo", "--rule", rule_id(RULE))
    assert (team.marks(resolved), team.marks(hidden)) == ({"resolved"}, {"minimised"})


def test_an_undone_rule_folds_nothing_until_it_is_resumed(on_gitlab):
    team = on_gitlab
    team.publish(deny_phrases=[PHRASE, "docstring"])
    before, other = team.folded_comment(), team.folded_comment(body="Add a docstring.")
    assert "1 undone." in team.command("undo", "--rule", rule_id(RULE))
    team.webhook(meanwhile := team.post())
    assert "The rule is undone" in team.command("status")
    rules = NoiseFilter(deny_phrases=[PHRASE, "docstring"])
    effect = backtest(team.repo, rules).by_reviewer.total
    assert (effect.enforced, effect.by_means.total()) == (1, 3)

    team.command("resume", "--rule", rule_id(RULE))
    team.folded_comment()
    assert (team.fate(before), team.fate(meanwhile)) == ("undone", "left_alone rule_undone")
    assert not (team.marks(before) or team.marks(meanwhile)) and team.is_folded(other)
    assert len(team.command("list", "--state=folded", "--json")) == 2


def test_an_undo_that_the_forge_refuses_says_so_and_is_finished_later(on_gitlab):
    team = on_gitlab
    id = team.folded_comment()
    team.command("disable")
    team.fake.levels[team.fake.login] = 20
    with pytest.raises(CommandError, match="the role Developer"):
        team.command("undo", team.act(id).pk)
    assert "being undone (was resolved)" in team.command("list")

    team.fake.levels[team.fake.login] = 30
    team.sync()
    assert (team.fate(id), team.marks(id), team.act(id).error) == ("undone", set(), "")


def test_an_undo_between_two_writes_of_a_fold_wins(on_github, monkeypatch):
    team = on_github
    id = team.post()
    sync_request(team.repo, team.number)
    # The pause after a write.
    with monkeypatch.context() as patch:
        patch.setattr(
            "reviews.bot.forge.time.sleep", lambda _: undoing.undo_act(team.act(id), "bo")
        )
        moderate(team.repo)
    assert (team.fate(id), team.marks(id)) == ("undoing", {"minimised"})
    team.sync()
    assert (team.fate(id), team.marks(id)) == ("undone", set())


def test_undo_names_what_it_cannot_find(on_gitlab):
    for flags, said in ([], "Give the IDs"), ([99], "no act 99"), (["--rule=x"], "No rule"):
        with pytest.raises(CommandError, match=said):
            on_gitlab.command("undo", *flags)
