import pytest

from tests.reports import issue, report, upload
from tests.threads import comment, reply, thread, verdict

pytestmark = pytest.mark.django_db

HEAD = "".join(f"import module_{n}\n" for n in range(8))
FLAGGED = "total = add(price, 'tax') * count\n"
FIXED = "total = checked_add(price, tax)\n"
TAIL = "".join(f"print(result_{n})\n" for n in range(8))
CART = HEAD + FLAGGED + TAIL
ACCEPTED, IGNORED, OPEN = ("accepted", "code"), ("ignored", "code"), ("open", "")


def review(git, *replies, base=HEAD + TAIL, **fields):
    git.commit("Start", {"cart.py": base})
    git.git("switch", "-qc", "topic")
    sha = git.commit("Add the total", {"cart.py": CART, "other.py": "x = 1\n"})
    return thread(comment(**{"original_commit_id": sha, "original_line": 9} | fields), *replies)


def land(git, how="squash"):
    git.git("update-ref", "refs/pull/7/head", "topic")
    git.git("switch", "-q", "main")
    git.git("merge", *{"squash": ["--squash"], "merge": ["--no-ff"], "forward": []}[how], "topic")
    if how == "squash":
        git.commit("Add the total (#7)")
    git.git("branch", "-D", "topic")
    git.sync()


@pytest.mark.parametrize("how", ["squash", "merge", "forward"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cart.py": HEAD + FIXED + TAIL}, ACCEPTED),
        ({"cart.py": None, "basket.py": HEAD + FIXED + TAIL}, ACCEPTED),
        ({}, IGNORED),
        ({"cart.py": "# note\n" * 10 + CART}, IGNORED),
        ({"cart.py": HEAD + TAIL + FLAGGED}, IGNORED),
        ({"cart.py": HEAD + 'total = add(\n    price,\n    "tax",\n) * count\n' + TAIL}, IGNORED),
        ({"cart.py": CART.replace("\n", "\r\n")}, IGNORED),
        ({"cart.py": None}, OPEN),
    ],
    ids=["edit", "rename", "none", "shift", "move", "reformat", "crlf", "deleted"],
)
def test_only_an_edit_is_acceptance(git, how, files, expected):
    finding = review(git)
    git.commit("After review", files)
    land(git, how)
    assert verdict(finding) == expected


def test_nothing_is_said_until_the_merge_and_then_the_diff_is_kept(git):
    finding = review(git)
    git.commit("Fix", {"cart.py": HEAD + FIXED + TAIL})
    git.git("update-ref", "refs/pull/7/head", "topic")
    git.git("switch", "-q", "main")
    git.sync()
    assert verdict(finding) == OPEN
    land(git)
    assert f"-{FLAGGED}+{FIXED.strip()}" in finding.evidence.get().diff


@pytest.mark.parametrize("update", ["merge", "rebase"])
def test_what_the_base_branch_changed_is_not_acceptance(git, update):
    finding = review(git, base=CART)
    git.git("branch", "reviewed")
    git.git("switch", "-q", "main")
    git.commit("Someone else's change", {"cart.py": HEAD + FIXED + TAIL})
    git.git("switch", "-q", "topic")
    git.git(update, "main")
    land(git)
    assert verdict(finding) == OPEN


def test_a_commit_lost_to_a_force_push_is_judged_by_its_hunk(git):
    review(git)
    hunk = f"@@ -8 +8,2 @@\n import module_7\n+{FLAGGED}"
    lost = thread(comment(5, original_commit_id="b" * 40, original_line=9, diff_hunk=hunk))
    git.commit("Fix", {"cart.py": HEAD + FIXED + TAIL})
    land(git)
    assert verdict(lost) == ACCEPTED


def test_an_unread_reply_silences_the_code(git):
    finding = review(git, reply(2, "@bob what do you think?"))
    land(git)
    assert (verdict(finding), finding.unread_reply) == (OPEN, True)


def test_outside_a_pull_request_the_branch_must_run_fourteen_days(git):
    sha = git.commit("Add the total", {"cart.py": CART})
    repo = git.sync()
    upload(report(issue(line=9), issue("Unused", line=1)), commit=sha)
    git.commit("Fix", {"cart.py": HEAD + FIXED + TAIL}, days=13)
    git.sync()
    assert set(repo.findings.values_list("outcome", flat=True)) == {"open"}
    git.commit("Later", days=2)
    git.sync()
    assert dict(repo.findings.values_list("line_start", "outcome")) == {9: "accepted", 1: "ignored"}


def test_a_trailer_outweighs_the_code(git):
    finding = review(git)
    land(git)
    git.commit(f"Note\n\nReview-Verdict: {finding.id} false-positive prices are bounded")
    git.sync()
    assert (*verdict(finding), finding.reason) == (
        "false_positive",
        "statement",
        "prices are bounded",
    )
