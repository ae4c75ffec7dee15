"""A folded finding counts in no rate, and no person's verdict is lost."""

import json
from io import StringIO

from django.core.management import call_command

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Act, Moderation
from reviews.queries.findings import triage_queue
from reviews.reviewers.changes import set_reviewer
from reviews.services import removal
from reviews.services.sync import rebuild_repository
from reviews.services.verdicts.manual import set_verdict
from tests.moderation.team import GEMINI, PHRASE, RABBIT


def counted():
    return sum(row["findings"] for row in printed("metrics"))


def printed(command):
    call_command(command, "--repo=shop", "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def test_folded_is_not_ignored_after_a_merge_an_edit_or_a_rebuild_until_it_is_undone(on_github):
    team = on_github
    place = dict.fromkeys(["commit_id", "original_commit_id"], team.host.head(team.number))
    folded = team.fake.comment(team.number, f"Add a {PHRASE}.", RABBIT, 5, **place)
    shown = team.fake.comment(team.number, "This total can overflow.", RABBIT, 40, **place)
    team.webhook()
    team.host.merge(team.number)
    team.fake.edit(folded, f"Add a {PHRASE}, please.")

    for read in team.sync, lambda: rebuild_repository(team.repo):
        read()
        assert team.finding(folded).evidence.filter(outcome="ignored").exists()
        assert (team.finding(folded).outcome, team.finding(shown).outcome) == ("open", "ignored")
        assert sorted(row["outcome"] for row in printed("findings")) == ["ignored", "open"]
        assert not triage_queue().exists()
        assert [row["findings"] for row in printed("scorecard")["reviewers"]] == [1]
        assert counted() == 1

    team.command("undo", team.act(folded).pk)
    assert team.finding(folded).outcome == "ignored"
    assert counted() == 2

    removal.remove_soon(team.repo, "root")
    assert not (Act.objects.exists() or Moderation.objects.exists())


def test_a_verdict_given_here_counts_though_the_comment_stays_folded(on_gitlab):
    team = on_gitlab
    id = team.folded_comment()
    set_verdict([team.finding(id)], Outcome.ACCEPTED, "bo", "It was right.")
    team.command("run")
    finding = team.finding(id)
    assert (finding.suppressed, finding.outcome, team.fate(id)) == (False, "accepted", "folded")


def test_a_reviewer_that_takes_our_resolving_for_a_fix_is_not_believed(on_github):
    team = on_github
    ids = {name: team.folded_comment() for name in (team.fake.login, "alice")}
    for name, id in ids.items():
        team.fake.edit(id, f"{team.fake._said(id)['body']}\n\n✅ Confirmed as addressed by @{name}")
    team.webhook()
    team.command("undo", *(team.act(id).pk for id in ids.values()))
    assert [team.finding(id).outcome for id in ids.values()] == ["open", "accepted"]


def test_acts_follow_their_threads_when_findings_merge_and_part(on_gitlab):
    team, body = on_gitlab, f"Add a {PHRASE} here."
    visible = team.post(body, GEMINI, line=5)
    folded = team.folded_comment(body=body, line=5)
    assert team.finding(folded).suppressed

    team.command("disable")
    set_reviewer(GEMINI, ReviewerKind.AI, RABBIT, "root")
    team.sync()
    assert team.act(folded).finding == team.finding(folded) == team.finding(visible)
    assert not team.finding(folded).suppressed

    set_reviewer(GEMINI, ReviewerKind.AI, "", "root")
    team.sync()
    assert team.act(folded).finding == team.finding(folded) != team.finding(visible)
    assert (team.finding(folded).suppressed, team.finding(visible).suppressed) == (True, False)


def test_a_repost_is_folded_too_and_the_finding_stays_out_of_the_rates(on_gitlab):
    team = on_gitlab
    first, again = (team.folded_comment(body=f"Add a {PHRASE}.", line=5) for _ in range(2))
    assert team.act(first).finding == team.act(again).finding
    assert team.finding(again).suppressed and counted() == 0
