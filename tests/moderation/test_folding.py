"""What is folded, and what is left as it is."""

import pytest
from django.core.management import CommandError

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.formats.bots import own
from reviews.models import AuditEntry, Connection, Job, Moderation
from reviews.moderation.deciding import is_drawn
from reviews.moderation.reach import folding
from reviews.moderation.working import moderate
from reviews.reviewers.changes import set_reviewer
from reviews.services.sync import sync_request
from tests.moderation.team import GEMINI, PHRASE, RABBIT, RULE, is_write


def test_only_a_moderated_bots_held_back_comment_is_folded(on_each):
    team = on_each
    noise, useful = team.post(), team.post("This total can overflow.")
    others = team.post(by="bo"), team.post(by=GEMINI)
    answered, closed, refused = team.post(), team.post(), team.post()
    team.host.answer(team.number, answered, "Which one?")
    team.fake.answer(team.number, noise, "I have checked this again.", RABBIT)
    team.fake.resolve(closed)
    team.fake.thumb_down(refused, "alice")

    delivery = team.webhook(noise)

    act = team.act(noise)
    assert team.is_folded(noise)
    assert (act.state, act.rule, act.policy_version) == ("folded", RULE, 1)
    assert (act.minimised, act.resolved) == (team.host.kind == "github", True)
    assert (act.finding, act.pull_request) == (team.finding(noise), team.number)
    assert [team.fate(id) for id in (useful, *others)] == [None] * 3
    assert team.fate(answered) == team.fate(refused) == "left_alone answered"
    assert (team.fate(closed), team.act(closed).resolved) == ("left_alone closed", False)
    writes = team.writes()
    assert len(writes) == len(team.marks(noise))

    delivery.send()
    team.webhook()
    assert team.command("run") == "Nothing changed.\n"
    assert team.writes() == writes


def test_the_thread_is_read_again_just_before_each_write(on_each):
    team = on_each
    first, answered, closed, deleted = (team.post() for _ in range(4))

    def meanwhile(request):
        if is_write(request):
            team.fake.on_request = None
            team.host.answer(team.number, answered, "I am on it.")
            team.fake.resolve(closed)
            team.fake.delete(deleted)

    team.fake.on_request = meanwhile
    team.webhook(first)

    whys = [team.fate(id).removeprefix("left_alone ") for id in (answered, closed, deleted)]
    assert whys == ["answered", "closed", "gone"]
    assert len(team.writes()) == len(team.marks(first)) > 0


def test_what_a_person_reopens_stays_open_and_so_does_its_repost(on_each):
    team = on_each
    id = team.folded_comment(body=(body := f"Add a {PHRASE} here."), line=5)
    writes = team.writes()
    team.fake.reopen(id)
    team.webhook()
    again = team.post(body, line=5)
    team.command("run")

    assert team.finding(again) == team.finding(id)
    assert team.fate(id) == team.fate(again) == "left_alone reopened"
    assert team.writes() == writes and not team.finding(id).suppressed


def test_unhiding_and_a_later_answer_are_noticed_and_nothing_is_touched(on_github):
    team = on_github
    unhidden, answered = team.folded_comment(), team.folded_comment()
    writes = team.writes()
    del team.fake.minimised[unhidden]
    team.webhook(team.host.answer(team.number, answered, "Good catch, fixed."))

    assert team.fate(unhidden) == "left_alone reopened"
    assert team.fate(answered) == "left_alone answered"
    finding = team.finding(answered)
    assert (finding.suppressed, finding.outcome) == (False, "accepted")
    assert team.writes() == writes and team.act(answered).can_be_undone


def test_a_dry_run_lists_and_switching_on_folds_what_is_still_unanswered(on_gitlab):
    team = on_gitlab
    team.enable("--dry-run")
    quiet, answered = team.post(), team.post()
    team.webhook()
    team.webhook(team.host.answer(team.number, answered, "Fixed, thanks."))

    assert team.fate(quiet) == team.fate(answered) == "would_fold"
    assert not (team.writes() or team.finding(quiet).suppressed)
    assert not folding(team.repo)(team.repo.pk, RABBIT, "inline")

    team.enable()
    team.sync()
    assert (team.fate(quiet), team.fate(answered)) == ("folded", "left_alone answered")
    assert AuditEntry.objects.filter(action="moderation.switch").count() == 3


def test_earlier_comments_wait_to_be_asked_for_and_closed_requests_are_left(on_gitlab):
    team = on_gitlab
    team.command("disable")
    earlier = team.post()
    ended = team.host.open({"other.py": "x = 1\n"})
    late = team.post(number=ended)
    team.host.close(ended)
    team.enable()
    team.sync()
    assert not team.repo.acts.exists()

    team.enable("--earlier")
    assert "1 folded." in team.command("run")
    assert (team.is_folded(earlier), team.fate(late)) == (True, None)


def test_only_the_policy_on_the_default_branch_applies(on_gitlab):
    team = on_gitlab
    team.host.commit_to_base({".ocr/policy.yaml": None})
    id = team.post()
    team.command("run")
    assert team.repo.policies.exists() and team.fate(id) is None
    assert "no policy on its default branch" in team.warned

    team.publish(deny_phrases=[PHRASE, "overflow"])
    assert (team.is_folded(id), team.act(id).policy_version) == (True, 2)


def test_a_cap_counts_every_bot_and_a_worse_finding_displaces_an_earlier_one(on_gitlab):
    team = on_gitlab
    team.publish(max_comments_per_pr=1)
    team.webhook(mild := team.post("**[Minor]** Rename this variable."))
    assert team.fate(mild) is None
    team.webhook(team.post("**[High]** This drops the discount.", by=GEMINI))
    assert (team.is_folded(mild), team.act(mild).rule) == (True, "max_comments_per_pr: 1")


@pytest.mark.parametrize("lacking", ["may_resolve", "may_minimise"])
def test_github_does_as_much_as_the_token_may(on_github, lacking):
    team = on_github
    setattr(team.fake, lacking, False)
    ids = team.post(), team.post()
    team.webhook()

    did = {"minimised"} if lacking == "may_resolve" else {"resolved"}
    for act in map(team.act, ids):
        assert (act.state, team.marks(int(act.thread_id))) == ("folded", did)
        assert {name for name in ("minimised", "resolved") if getattr(act, name)} == did
    assert len(team.writes()) == 3


def test_a_token_that_may_do_nothing_is_not_counted_as_enforcing(on_gitlab):
    team = on_gitlab
    team.fake.levels[team.fake.login] = 20
    team.webhook(id := team.post())
    assert (team.fate(id), team.finding(id).suppressed) == ("cannot refused", False)
    assert not folding(None)(team.repo.pk, RABBIT, "inline")
    assert "did not let the token" in team.command("status")

    team.fake.levels[team.fake.login] = 30
    team.command("run")
    assert team.fate(id) == "folded" and folding(None)(team.repo.pk, RABBIT, "inline")


def test_a_finding_in_a_body_and_a_forge_with_no_way_are_listed_as_such(on_github):
    team = on_github
    body = (
        "## Pull request overview\n\nCopilot reviewed 1 out of 1 changed files.\n\n<details>\n"
        "<summary>Comments suppressed due to low confidence (1)</summary>\n\n"
        f"**cart.py:9**\n* Add a {PHRASE} to this list.\n</details>"
    )
    team.enable(reviewer="copilot")
    team.fake.review(team.number, body, "copilot-pull-request-reviewer[bot]")
    id = team.post()
    sync_request(team.repo, team.number)
    Connection.objects.update(kind="gitea")
    moderate(team.repo)

    assert sorted(team.repo.acts.values_list("state", "why")) == [
        ("cannot", "in_body"),
        ("cannot", "no_way"),
    ]
    assert "no way to fold" in team.command("status") and not team.marks(id)


def test_a_switch_follows_a_renamed_reviewer(on_gitlab):
    team = on_gitlab
    set_reviewer(RABBIT, ReviewerKind.AI, "Rabbit", "root")
    team.folded_comment()
    team.command("disable", "--reviewer=Rabbit")
    assert not team.repo.moderated_reviewers.exists()

    team.enable(reviewer="Rabbit")
    set_reviewer(RABBIT, ReviewerKind.AI, "Hare", "root")
    team.folded_comment()
    team.sync()
    [row] = team.command("status", "--json")["reviewers"]
    assert (row["reviewer"], row["mode"], row["inline"]) == ("Hare", "on", 2)


def test_reviewers_that_share_a_login_are_told_apart_and_our_own_is_left(on_github):
    team, shared = on_github, "github-actions[bot]"
    for reviewer in "pr-agent", "strict":
        team.enable(reviewer=reviewer)
    signed = team.post(f"<!-- pr-agent:inline -->\nAdd a {PHRASE}.", shared)
    plain = team.post(by=shared)
    ours = team.post(f"{own.marker('finding', by='strict')}\nAdd a {PHRASE} too.", shared)
    team.webhook()
    assert team.finding(ours).reviewer == "strict"
    assert [team.fate(id) for id in (signed, plain, ours)] == ["folded", None, None]


def test_a_bots_sign_under_a_persons_login_is_not_enough(on_gitlab):
    team, sign = on_gitlab, "<!-- This is an auto-generated comment by CodeRabbit -->"
    team.webhook(id := team.post(f"Add a {PHRASE}.\n\n{sign}", by="bo"))
    assert (team.finding(id).reviewer, team.fate(id)) == (RABBIT, "cannot person")

    set_reviewer("bo/coderabbit", ReviewerKind.AI, "", "root")
    team.sync()
    assert team.is_folded(id)


def test_a_person_and_bad_settings_are_refused(on_gitlab):
    team = on_gitlab
    team.webhook(team.post(by="bo"))
    for flags, said in (
        (["--reviewer=bo"], "is a person"),
        (["--reviewer= "], "one line"),
        (["--reviewer=x", "--visible-percent=101"], "from 0 to 100"),
    ):
        with pytest.raises(CommandError, match=said):
            team.command("enable", *flags)
    assert team.repo.moderated_reviewers.count() == 1


def test_switching_off_stops_a_pass_that_is_under_way(on_gitlab):
    team = on_gitlab
    first, second = team.post(), team.post()
    sync_request(team.repo, team.number)
    seen = []

    def progress(*_):
        seen.append(1)
        if len(seen) == 2:
            team.command("disable")

    moderate(team.repo, progress)
    team.sync()
    assert (team.fate(first), team.fate(second), team.marks(second)) == ("folded", None, set())
    assert not Job.objects.filter(state="failed").exists()


def test_the_sample_stays_visible_with_its_reposts_and_counts_as_usual(on_gitlab):
    team = on_gitlab
    team.enable(percent=100)
    team.webhook(id := team.post(body := f"Add a {PHRASE} here.", line=5))
    team.enable(percent=0)
    team.webhook(again := team.post(body, line=5))
    team.webhook(team.host.answer(team.number, id, "Done, thanks."))

    assert team.fate(id) == team.fate(again) == "sample"
    assert not team.writes() and team.finding(id).outcome == "accepted"


def test_the_draw_is_a_tenth_and_differs_with_the_secret():
    ids = [str(n) for n in range(10_000)]
    one, other = ({id for id in ids if is_drawn(Moderation(salt=salt), id)} for salt in "ab")
    assert 900 < len(one) < 1100 and len(one & other) < 150
    assert Moderation().salt != Moderation().salt
