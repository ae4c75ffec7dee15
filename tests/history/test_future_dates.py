"""A date in the future, from any source, decides nothing and moves no chart."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import Comment, Commit, Finding, Repository, Rollup, Run
from reviews.models.columns import week_of
from reviews.services.sync import rebuild_repository
from reviews.services.verdicts import evidence
from tests.reports import issue, report, upload
from tests.threads import comment, reply, thread, verdict

pytestmark = pytest.mark.django_db

CART = "".join(f"step_{number}()\n" for number in range(1, 12))
AHEAD = timezone.now() + timedelta(days=3650)


def commit_ahead(git, message="Wrong clock", files=None):
    now, git.now = git.now, AHEAD
    sha = git.commit(message, files)
    git.now = now
    return sha


def weeks_ahead():
    return Rollup.objects.filter(week__gt=timezone.now().date(), total__gt=0).count()


def test_a_commit_dated_ahead_does_not_end_the_wait_but_a_later_real_one_does(git):
    upload(report(issue()), commit=git.commit(files={"cart.py": CART}))
    commit_ahead(git)
    git.sync()
    assert verdict(finding := Finding.objects.get()) == ("open", "")
    git.commit(files={"cart.py": CART.replace("step_3()", "checked(amount)")}, days=30)
    git.sync()
    assert verdict(finding) == ("accepted", "code")


def test_a_commit_dated_ahead_counts_from_when_it_was_read_even_after_a_rebuild(git):
    commit_ahead(git, files={"cart.py": CART, "ocr-report.json": report(issue())})
    repo = git.sync()
    dates = Commit.objects.get().committed_at, Finding.objects.get().first_seen
    assert max(dates) <= timezone.now() and not weeks_ahead()
    rebuild_repository(repo)
    assert (Commit.objects.get().committed_at, Finding.objects.get().first_seen) == dates


def test_a_report_dated_ahead_counts_from_its_arrival():
    upload(report(issue(line=3), created_at=AHEAD.isoformat()))
    assert not weeks_ahead()
    upload(report(issue(line=5), created_at=(timezone.now() + timedelta(minutes=1)).isoformat()))
    assert Finding.objects.get().line_start == 5


def test_a_comment_dated_ahead_does_not_outweigh_every_later_one():
    ahead = dict.fromkeys(["created_at", "updated_at"], AHEAD.isoformat())
    finding = thread(comment(**ahead), reply(2, "Fixed", **ahead))
    assert not weeks_ahead()
    thread(
        reply(3, "False positive", created_at=(timezone.now() + timedelta(minutes=1)).isoformat())
    )
    assert verdict(finding) == ("false_positive", "statement")


def test_what_was_stored_with_such_dates_recovers_at_the_next_sync(git):
    upload(report(issue()), commit=git.commit(files={"cart.py": CART}))
    finding, sha = Finding.objects.get(), commit_ahead(git)
    upload(report(issue("Dated ahead"), created_at=AHEAD.isoformat()))
    answered = thread(comment(), reply(2, "Fixed"))
    git.sync()
    # As a release that believed every date left them.
    evidence.record({finding.id: [Proof("code:", Basis.CODE, Outcome.IGNORED, AHEAD, "git")]})
    Finding.objects.update(code_checked=True)
    Finding.objects.exclude(id=finding.id).update(first_seen=AHEAD, week=week_of(AHEAD))
    Run.objects.filter(started_at=AHEAD).update(seen_at=AHEAD)
    first, edited = Comment.objects.order_by("source_id")
    first.seen_at, edited.data["updated_at"] = AHEAD, AHEAD.isoformat()
    Comment.objects.bulk_update([first, edited], ["seen_at", "data"])
    Commit.objects.filter(sha=sha).update(committed_at=AHEAD, week=week_of(AHEAD))
    cursors = Repository.objects.get().cursors
    Repository.objects.update(cursors={k: v for k, v in cursors.items() if k != "dates_mended"})

    git.sync()
    assert (verdict(finding), verdict(answered)) == (("open", ""), ("accepted", "statement"))
    assert Comment.objects.get(pk=edited.pk).record.updated_at <= timezone.now()
    assert not weeks_ahead()
    git.commit(days=30)
    git.sync()
    assert verdict(finding) == ("ignored", "code")
