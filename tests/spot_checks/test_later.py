"""The later changes that are shown beside a finding."""

import shutil

import pytest

from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.verdicts import Proof
from reviews.models import Finding
from reviews.queries.clones import clone_path
from reviews.services.verdicts import evidence
from reviews.spot_checks import later
from tests.pull_requests.rows import make_request
from tests.threads import comment, thread
from tests.verdicts.test_code import CART, FIXED, FLAGGED, HEAD, TAIL, land, review

pytestmark = pytest.mark.django_db


def shown():
    return later.later_changes(Finding.objects.select_related("repo").get())


def merged_with(git, files):
    review(git)
    git.commit("After review", files)
    land(git)


def test_a_fix_far_from_the_flagged_lines_is_shown(git):
    merged_with(git, {"cart.py": None, "basket.py": "check(count)\n" + CART})
    assert shown().whole == "@@ -1 +1 @@\n+check(count)"


def test_an_untouched_file_is_said_to_be_so(git):
    merged_with(git, {"other.py": "x = 2\n"})
    assert shown() == ("The file was merged just as the reviewer saw it.", "", "")


def test_a_long_diff_is_cut_to_the_nearest_edits_and_the_stored_one_outlasts_the_clone(
    git, monkeypatch
):
    merged_with(git, {"cart.py": "# note\n" * 9 + HEAD + FIXED + TAIL})
    monkeypatch.setattr(later, "MOST_LINES", 10)
    assert shown().whole.endswith(f"-{FLAGGED}+{FIXED.strip()}")
    assert "# note" not in shown().whole
    assert "nearest" in shown().note
    shutil.rmtree(clone_path(Finding.objects.get().repo))
    assert FIXED.strip() in shown().near
    assert "Git cannot show" in shown().note


def test_with_no_diff_the_page_says_why():
    finding = thread(comment())
    assert "no clone" in shown().note
    make_request(7, finding.repo, state="open")
    assert "not merged yet" in shown().note


def test_the_judges_opinion_does_not_hide_the_changes(git):
    merged_with(git, {"cart.py": HEAD + FIXED + TAIL})
    before, finding = shown(), Finding.objects.get()
    read = finding.evidence.get()
    key = opinions.key_on([read])
    evidence.record({finding.id: [Proof(key, read.basis, "ignored", read.event_at, "model:qwen")]})
    assert FIXED.strip() in before.whole
    assert shown() == before
