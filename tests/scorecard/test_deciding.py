"""When the scorecard names a better reviewer, and what it says when it cannot."""

import json
from random import Random

import pytest

from reviews.domain.dates import UNDATED
from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import Finding, Reviewer
from reviews.queries.metrics import Selection
from reviews.scorecard import reading
from reviews.services.verdicts import evidence
from reviews.services.verdicts.manual import set_verdict
from tests.factories import WHEN, make_repo, make_run
from tests.pull_requests.rows import make_post, printed
from tests.reports import issue, report, upload
from tests.scorecard.rows import card, pulls, reviewed, rows, told
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db


def simulate(seed, rates, marking=""):
    """Forty requests whose authors differ. The code shows a fix four times in five."""
    random, repo, proofs = Random(seed), make_repo(f"shop-{seed}"), {}
    for request in pulls(40):
        mood = random.uniform(-0.15, 0.15)
        for name, rate in rates.items():
            for finding in reviewed(name, [request], "." * random.randint(2, 7), repo):
                is_fixed = random.random() < rate + mood
                is_seen = is_fixed and random.random() < 0.8
                outcome = Outcome.ACCEPTED if is_seen else Outcome.IGNORED
                mark = Proof("mark", Basis.REVIEWER_MARK, Outcome.ACCEPTED, WHEN)
                proofs[finding.id] = [Proof("code", Basis.CODE, outcome, WHEN)]
                proofs[finding.id] += [mark] * (is_fixed and name == marking)
    evidence.record(proofs)
    return repo.name


def better_in(repo, *options):
    return json.loads(printed("scorecard", "--repo", repo, "--json", *options))["better"]


def test_equal_reviewers_are_not_told_apart_because_one_marks_its_own_fixes():
    repos = [simulate(seed, {"marks": 0.75, "silent": 0.75}, marking="marks") for seed in range(8)]

    with_marks = {t.key: t.acceptance.value for t in Selection({}).tallies("reviewer")}
    assert with_marks["marks"] - with_marks["silent"] > 0.1
    assert [better_in(repo) for repo in repos] == [None] * 8
    assert card().better is None
    assert "about equally often" in card().conclusions[0]


def test_a_gap_of_thirty_points_over_forty_requests_is_found_whoever_marks():
    repos = [simulate(seed, {"good": 0.8, "poor": 0.5}, marking="poor") for seed in range(4)]

    assert [better_in(repo) for repo in repos] == ["good"] * 4
    assert better_in(repos[0], "--evidence", "code") == "good"
    assert card(repo=repos[0]).conclusions[0].startswith("good is accepted more often than poor")


def test_hundreds_of_comments_on_two_requests_give_no_winner():
    reviewed("rabbit", pulls(2), "A" * 100 + "a" * 32 + "W" * 18)
    reviewed("pilot", pulls(2), "a" * 87 + "i" * 24)

    made = card()

    assert len(made.findings) == 522
    assert made.better is None
    assert made.conclusions[0].startswith("Too little data: about ")
    assert "acceptance is 88% and 78%, on the 2 pull requests" in made.conclusions[0]
    assert "come from different kinds of evidence" in made.conclusions[1]
    low, high = rows(made)["rabbit"]["acceptance_rate_interval"]
    assert high - low > 0.5


def test_requests_that_only_one_reviewed_do_not_count():
    reviewed("lucky", pulls(20), "ai")
    reviewed("other", pulls(20), "ai")
    reviewed("lucky", pulls(120, first=21), "aaa")
    reviewed("other", pulls(20), "i", make_repo("same-numbers"))

    made = card()

    lucky = rows(made)["lucky"]
    assert made.better is None
    assert (lucky["findings"], lucky["pull_requests"], lucky["acceptance_rate"]) == (40, 20, 0.5)
    assert (lucky["overall"]["findings"], lucky["overall"]["pull_requests"]) == (340, 120)


def test_a_gap_that_vanishes_within_each_kind_of_evidence_names_no_winner():
    reviewed("answered", pulls(40), "AAAAAAAA" + "ai")
    reviewed("unanswered", pulls(40), "AA" + "aiaiaiai")

    made = card()

    assert made.pairs[0].gap.is_clear
    assert made.better is None
    assert "80% replies and 20% code for the first" in made.conclusions[0]


def test_a_slightly_different_mix_does_not_become_a_gap_when_there_is_much_data():
    reviewed("answered", pulls(150), "AAAAA" + "iiiii")
    reviewed("unanswered", pulls(150), "AAA" + "iiiiiii")

    assert card().pairs[0].gap.is_clear
    assert card().pairs[0].result == "unequal_evidence"


def test_a_gap_that_holds_within_each_kind_of_evidence_stands():
    reviewed("good", pulls(40), "AAAAAAAW" + "aaai")
    reviewed("poor", pulls(40), "AWFW" + "aiiiaiii")

    assert card().better == "good"


def test_a_reviewer_with_hardly_any_verdicts_does_not_win():
    reviewed("unknown", pulls(40), "a.........")
    reviewed("known", pulls(40), "aaiiiaaiii")

    assert card().better is None
    assert "a verdict is 10% for the first, and 100%" in card().conclusions[0]


def test_marks_alone_are_no_verdicts():
    reviewed("marks", pulls(10), "mm")
    reviewed("silent", pulls(10), "ai")

    assert rows(card())["marks"]["acceptance_rate"] is None
    assert rows(card())["marks"]["acceptance_rate_interval"] is None
    assert "marks has no finding with a verdict" in card().conclusions[0]


def test_code_evidence_counts_beneath_a_reply_until_it_is_retracted():
    [finding] = reviewed("bot", [1], ".")
    said = Proof("reply:1", Basis.STATEMENT, Outcome.ACCEPTED, WHEN)
    evidence.record({finding.id: [said, Proof("code", Basis.CODE, Outcome.IGNORED, WHEN)]})
    assert rows(card())["bot"]["acceptance_rate"] == 1
    assert rows(card(by_code=True))["bot"]["acceptance_rate"] == 0

    evidence.record({finding.id: []}, replacing=("code",))

    assert rows(card(by_code=True))["bot"]["acceptance_rate"] is None


def test_the_better_of_three_is_ahead_of_each_on_the_requests_of_that_pair():
    reviewed("best", pulls(60), "aaaai")
    reviewed("early", pulls(30), "aiiii")
    reviewed("late", pulls(60, first=31), "aiiii")

    assert card().better == "best"
    assert [pair.requests for pair in card().pairs] == [30, 30, 0]

    reviewed("close", pulls(60), "aaaai")

    assert card().better is None
    assert card().conclusions[0] == "None of these 4 reviewers is clearly ahead of all the others."
    assert card("best", "late").better == "best"


def test_a_stray_reviewer_is_listed_and_holds_nobody_up():
    reviewed("good", pulls(30), "aaaai")
    reviewed("poor", pulls(30), "aiiii")
    reviewed("stray", [1], "aaa")

    assert card().better == "good"
    assert rows(card())["stray"]["findings"] == 3
    assert "stray is not in this comparison" in told(card())


def test_reviewers_that_share_nothing_keep_their_own_figures():
    reviewed("good", pulls(30), "aaaai")
    reviewed("poor", pulls(60, first=31), "aiiii")

    assert card().better is None
    assert "good and poor cannot be compared" in card().conclusions[0]
    assert rows(card())["poor"].items() >= {"findings": 150, "on_shared_requests": False}.items()


def test_a_review_or_a_finished_run_that_found_nothing_shares_its_request():
    reviewed("loud", pulls(9), "ai")
    reviewed("quiet", [1], "a")
    Reviewer.objects.create(key="q[bot]", account="q[bot]", kind="ai", name="quiet")
    make_post("No problems", 2, kind="review", author="q[bot]")
    make_run(tool="quiet", pull_request=3)
    make_run(tool="ocr", reviewer="quiet", pull_request=4)
    make_run(tool="quiet", pull_request=5, status="failed")
    make_post("Review skipped", 6, author="quiet")
    make_post("", 7, kind="review", author="quiet")
    make_run(make_repo("other"), tool="quiet", pull_request=8)

    found = rows(card())

    assert (found["loud"]["findings"], found["loud"]["pull_requests"]) == (8, 4)
    assert (found["quiet"]["findings"], found["quiet"]["pull_requests"]) == (1, 4)


@pytest.mark.parametrize(
    "theirs, alone",
    [
        ({"line_start": 22}, 0),
        ({"line_start": 1, "line_end": 8}, 0),
        ({"line_start": 23}, 1),
        ({"line_start": None}, 1),
        ({"line_start": 100, "gist": "overflow"}, 0),
        ({"line_start": 300, "gist": "overflow"}, 1),
        ({"line_start": None, "gist": "overflow"}, 0),
        ({"line_start": 10, "path": "other.py"}, 1),
    ],
)
def test_a_finding_is_its_own_unless_another_is_near_it_or_says_the_same(theirs, alone):
    reviewed("mine", [1], "a", line_start=10, line_end=20, gist="overflow")
    reviewed("theirs", [1], "a", **theirs)
    reviewed("theirs", [2], "a", line_start=10, gist="overflow")

    assert rows(card())["mine"]["found_alone"] == alone


def test_imported_threads_are_compared_and_people_are_not():
    thread(
        comment(1),
        reply(2, "Fixed, thanks"),
        comment(3, "The name misleads", by="cursor[bot]", original_line=40),
        reply(4, "This is a false positive", to=3),
        comment(5, "Why?", by="bob"),
    )

    rates = {name: row["false_positive_rate"] for name, row in rows(card()).items()}

    assert rates == {"coderabbitai[bot]": 0, "cursor[bot]": 1}


def test_reports_outside_pull_requests_share_their_commit():
    for line, (reviewer, commit) in enumerate([("one", c) for c in "abc"] + [("other", "a")], 1):
        found = issue(f"Problem {line}", line=10 * line, source="")
        upload(report(found), f"{line}.json", commit=commit * 40, reviewer=reviewer)
    upload(report(), "clean.json", commit="b" * 40, reviewer="other")

    assert rows(card())["one"]["findings"] == 2
    assert "on the 2 pull requests or commits" in card().conclusions[0]


def test_no_reviewer_and_one_reviewer():
    assert card().as_json().items() >= {"reviewers": [], "better": None}.items()
    assert "nothing to compare" in told(card())

    reviewed("only", pulls(10), "aaai")

    assert card().better is None
    assert "only is the only AI reviewer" in told(card())
    assert "75% were accepted. Those findings come from 10 pull requests" in told(card())


@pytest.mark.parametrize("at", [WHEN, UNDATED])
def test_a_long_history_is_cut_even_where_all_its_findings_have_one_time(monkeypatch, at):
    monkeypatch.setattr(reading, "MOST_FINDINGS", 25)
    reviewed("one", pulls(10), "ai", at=at)
    reviewed("other", pulls(10), "ai", at=at)

    assert Finding.objects.count() == 40
    assert len(card().findings) == 25
    assert "the newest 25 findings" in told(card())


def test_forty_points_apart_is_not_about_equal():
    reviewed("good", pulls(6), "aaaaa")
    reviewed("poor", pulls(6), "aaaii")

    assert card().pairs[0].result == "too_little_data"


def test_a_reviewer_does_not_lose_because_its_marks_spared_people_a_reply():
    reviewed("marks", pulls(40), "mmmmAAAWWW")
    reviewed("silent", pulls(40), "AAAAAAAWWW")
    assert card().pairs[0].gap.is_clear
    assert (card().better, card().pairs[0].result) == (None, "unequal_coverage")

    reviewed("poor", pulls(40), "mmAWWWWWWW")
    assert card("poor", "silent").better == "silent"


def test_a_models_opinion_of_the_code_stops_counting_when_the_code_is_read_again():
    [finding] = reviewed("bot", [1], ".")
    unsure = Proof("code:", Basis.CODE, Outcome.OPEN, WHEN)
    opinion = Proof(opinions.key_on([unsure]), Basis.CODE, Outcome.ACCEPTED, WHEN, "model:qwen")
    evidence.record({finding.id: [unsure, opinion]})
    set_verdict([finding], Outcome.WONT_FIX, "ann")
    assert rows(card(by_code=True))["bot"]["acceptance_rate"] == 1

    evidence.record({finding.id: [Proof("code:", Basis.CODE, Outcome.IGNORED, WHEN)]})

    assert rows(card(by_code=True))["bot"]["acceptance_rate"] == 0


def test_a_reviewer_does_not_win_because_the_code_reader_was_unsure_of_its_misses():
    vague = reviewed("vague", pulls(40), "aaaaai....")
    reviewed("exact", pulls(40), "aaaaaiiiii")
    assert card().better == "vague"

    unsure = Proof("code:", Basis.CODE, Outcome.OPEN, WHEN)
    evidence.record({one.id: [unsure] for one in vague if one.outcome == Outcome.OPEN})

    assert (card().better, card().pairs[0].result) == (None, "unequal_coverage")
