"""What happens between two passes, or during one, still keeps a comment from being folded."""

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.policy.schema import NoiseFilter
from reviews.moderation.working import moderate
from reviews.queries.policy.backtest import backtest
from reviews.reviewers.changes import set_reviewer
from reviews.services.sync import sync_repository, sync_request
from tests.moderation.team import PHRASE, RABBIT


def test_a_repost_that_is_read_together_with_the_reopening_stays_open(on_gitlab):
    team = on_gitlab
    id = team.folded_comment(body=(body := f"Add a {PHRASE} here."), line=5)
    team.fake.reopen(id)
    team.webhook(again := team.post(body, line=5))
    assert team.fate(id) == team.fate(again) == "left_alone reopened"
    assert not team.marks(again)


def test_a_rule_that_is_withdrawn_during_a_pass_folds_no_more(on_gitlab):
    team, seen = on_gitlab, []
    first, second = team.post(), team.post()
    sync_request(team.repo, team.number)

    def progress(*_):
        seen.append(1)
        if len(seen) == 2:
            team.host.commit_to_base({".ocr/policy.yaml": "schema: 1\n"})
            sync_repository(team.repo)

    moderate(team.repo, progress)
    team.sync()
    assert (team.fate(first), team.fate(second), team.marks(second)) == ("folded", None, set())


def test_nothing_is_folded_while_the_default_branchs_policy_cannot_be_read(on_gitlab):
    team = on_gitlab
    team.host.commit_to_base({".ocr/policy.yaml": "schema: 1\nnoise_filter: {deny_phrase: []}"})
    id = team.post()
    team.command("run")
    assert team.fate(id) is None and "cannot be read" in team.warned

    team.publish(deny_phrases=[PHRASE])
    assert team.is_folded(id)


def test_folding_takes_no_verdict_from_a_comment_that_was_acted_on(on_gitlab):
    team = on_gitlab
    team.webhook(id := team.post("This total can overflow.\n\n✅ Addressed in commit 1a2b3c4"))
    assert team.finding(id).outcome == "accepted"
    team.publish(deny_phrases=["overflow"])
    assert (team.finding(id).outcome, team.fate(id)) == ("accepted", "left_alone answered")


def test_the_back_test_does_not_count_on_folding_what_has_a_persons_login(on_gitlab):
    team, sign = on_gitlab, "<!-- This is an auto-generated comment by CodeRabbit -->"
    team.webhook(id := team.post(f"Add a {PHRASE}.\n\n{sign}", by="bo"))

    def enforced():
        return backtest(team.repo, NoiseFilter(deny_phrases=[PHRASE])).by_reviewer.total.enforced

    assert (team.finding(id).reviewer, team.is_folded(id), enforced()) == (RABBIT, False, 0)
    set_reviewer("bo/coderabbit", ReviewerKind.AI, "", "root")
    team.sync()
    assert (team.is_folded(id), enforced()) == (True, 1)


def test_the_answer_of_a_person_who_shares_a_name_with_a_bot_counts(on_gitlab):
    team = on_gitlab
    id = team.post()
    team.webhook(team.fake.answer(team.number, id, "Which one?", "claude"))
    assert (team.fate(id), team.marks(id)) == ("left_alone answered", set())
