"""Every finding that git can speak for gets code evidence, and gets it again from a new reader."""

from datetime import timedelta

import pytest

from reviews.domain.outcomes.readers import CODE
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import Evidence, Finding, Job, Repository
from reviews.queries.evidence import standing_evidence
from reviews.services import jobs
from reviews.services.cursors import forget
from reviews.services.sync import sync_repository
from reviews.services.verdicts import code, evidence, manual
from tests.reports import issue, ocr_comment, ocr_session, report, upload
from tests.threads import comment, reply, thread, verdict
from tests.verdicts.test_code import (
    ACCEPTED,
    CART,
    FIXED,
    FLAGGED,
    HEAD,
    IGNORED,
    OPEN,
    TAIL,
    land,
    review,
)

pytestmark = pytest.mark.django_db

ASKS = "Call `validate_count` first"
GUARDED = f"{HEAD}validate_count(count)\n{FLAGGED}{TAIL}"


def from_code(finding):
    return next((e for e in standing_evidence([finding.id])[finding.id] if e.key == code.KEY), None)


@pytest.mark.parametrize("path", ["cart.py", ""], ids=["a file", "no file"])
@pytest.mark.parametrize(
    ("after", "expected"),
    [(GUARDED, "accepted"), (CART, "ignored"), (f"{CART}audit_trail.flush()\n", "open")],
    ids=["fixed", "untouched", "other edit"],
)
def test_a_comment_without_lines_gets_evidence(git, path, after, expected):
    finding = review(git, body=ASKS, path=path, original_line=None, diff_hunk="")
    git.commit("After review", {"cart.py": after})
    git.git("update-ref", "refs/pull/7/head", "topic")
    if after == CART:
        git.git("reset", "-q", "--hard", "HEAD~")
    land(git)
    found = from_code(finding)
    assert (found.outcome, found.reader, bool(found.diff)) == (expected, CODE, after != CART)


def test_a_comment_on_removed_lines_is_about_the_whole_file(git):
    finding = review(git, body=ASKS, side="LEFT", original_line=1)
    git.commit("Fix", {"cart.py": GUARDED})
    land(git)
    assert verdict(finding) == ACCEPTED


def test_a_comment_without_a_commit_is_placed_by_its_date_and_its_code(git):
    review(git)
    at = (git.now + timedelta(seconds=30)).isoformat()
    hunk = f"@@ -8 +8,2 @@\n import module_7\n+{FLAGGED}"
    finding = thread(comment(5, ASKS, original_line=2, diff_hunk=hunk, created_at=at))
    git.commit("Fix", {"cart.py": GUARDED})
    land(git)
    assert verdict(finding) == ACCEPTED


def test_a_report_without_a_commit_counts_only_if_dated_before_the_merge(git):
    review(git)
    dated = ocr_comment(9) | {"existing_code": FLAGGED.strip()}
    upload(ocr_session([dated]), "session.jsonl", pull_request=7)
    upload(report(issue("Uploaded long after", line=9)), pull_request=7)
    git.commit("Fix", {"cart.py": HEAD + FIXED + TAIL}, days=1)
    land(git)
    reported = Finding.objects.filter(placement="report").values_list("message", "outcome")
    assert dict(reported) == {"Problem 9": "accepted", "Uploaded long after": "open"}


def test_a_stronger_verdict_does_not_keep_the_code_from_being_read(git):
    finding = review(git, reply(2, "Fixed, thanks"))
    manual.rule([finding], Outcome.WONT_FIX, "bo", "Later")
    land(git)
    assert (verdict(finding), from_code(finding).outcome) == (("wont_fix", "manual"), "ignored")


def test_doubt_is_recorded_for_the_judge(git):
    finding = review(git)
    git.commit("After review", {"cart.py": f"{HEAD}{FLAGGED}audit_trail.flush()\n{TAIL}"})
    Finding.objects.update(judge_asked=True)
    land(git)
    assert (verdict(finding), finding.judge_asked) == (OPEN, False)
    assert "+audit_trail.flush()" in from_code(finding).diff


def as_the_first_reader_left_it(*findings):
    repo = Repository.objects.get()
    Evidence.objects.filter(key=code.KEY).delete()
    reason = "The flagged lines were merged unchanged. (1234567 → 89abcde)"
    old = Proof(code.KEY, Basis.CODE, Outcome.IGNORED, repo.last_synced_at, "git", reason)
    evidence.record({finding.id: [old] for finding in findings})
    forget(repo, f"read:{CODE}")
    return repo


def test_old_evidence_is_replaced_unless_its_commit_is_gone(git):
    fixed = review(git, body=ASKS)
    ruled = thread(comment(2, "Too slow", original_commit_id=fixed.commit, original_line=9))
    hunk = "@@ -8 +8,2 @@\n import module_7\n+total = since_rewritten()"
    lost = thread(comment(3, "Odd", original_commit_id="b" * 40, original_line=9, diff_hunk=hunk))
    git.commit("Fix", {"cart.py": GUARDED})
    land(git)
    manual.rule([ruled], Outcome.FALSE_POSITIVE, "bo", "It is quick")
    as_the_first_reader_left_it(fixed, ruled, lost)
    assert verdict(fixed) == IGNORED
    git.sync()
    assert (verdict(fixed), from_code(fixed).reader) == (ACCEPTED, CODE)
    assert (verdict(lost), from_code(lost).reader) == (IGNORED, "")
    assert verdict(ruled) == ("false_positive", "manual")


def test_old_evidence_is_withdrawn_if_the_new_reader_finds_none(git):
    finding = review(git, base=CART)
    git.git("switch", "-q", "main")
    git.commit("Someone else's change", {"cart.py": HEAD + FIXED + TAIL})
    git.git("switch", "-q", "topic")
    git.git("merge", "main")
    land(git)
    as_the_first_reader_left_it(finding)
    git.sync()
    assert (verdict(finding), from_code(finding)) == (OPEN, None)


def test_reading_again_is_due_once_and_goes_on_where_it_was_killed(git):
    def is_due():
        Job.objects.all().delete()
        jobs.schedule_leftovers()
        return Job.objects.filter(kind=Job.Kind.SYNC).exists()

    def killed(step, done=0, total=0):
        if (step, done) == ("Comparing code", 1):
            raise KeyboardInterrupt

    first = review(git, body=ASKS)
    later = git.commit("More", {"other.py": "x = 2\n"})
    second = thread(comment(2, "Use `validate_count`", original_commit_id=later, original_line=9))
    git.commit("Fix", {"cart.py": GUARDED})
    land(git)
    repo = as_the_first_reader_left_it(first, second)
    assert is_due()
    with pytest.raises(KeyboardInterrupt):
        sync_repository(repo, killed)
    assert sorted(map(verdict, (first, second))) == [ACCEPTED, IGNORED]
    git.sync()
    assert [*map(verdict, (first, second))] == [ACCEPTED, ACCEPTED]
    assert Evidence.objects.filter(reader=CODE).count() == 2
    assert not is_due()
