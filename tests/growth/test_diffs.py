"""Comparing files takes work in step with their size."""

from difflib import SequenceMatcher, unified_diff
from random import Random

import pytest
from django.db import connection

from reviews.domain.line_diff import BoundedMatcher
from reviews.domain.outcomes.code import FileChange
from reviews.formats.file_diff import Side, patch
from reviews.gateways.git.lines import edits_between
from reviews.services.verdicts import comparison
from tests.growth.steps import assert_linear
from tests.threads import comment, thread, verdict


def every_tenth_edited(size):
    return [
        "".join(f"value_{n} = {'compute' if n % 10 else call}(input)\n" for n in range(size))
        for call in ("compute", "checked")
    ]


def few_distinct_lines(size):
    chance = Random(size)
    return ["".join(chance.choices(["a\n", "b\n", "}\n"], k=size)) for _ in range(2)]


def applied(edits, old, new):
    result = list(old)
    for edit in reversed(edits):
        result[edit.old.start : edit.old.stop] = new[edit.new.start : edit.new.stop]
    return result


@pytest.fixture
def few_steps(monkeypatch):
    """So that short files show what long ones do."""
    monkeypatch.setattr("reviews.domain.line_diff.STEPS_PER_LINE", 5)


@pytest.mark.parametrize("make", [every_tenth_edited, few_distinct_lines])
def test_comparing_grows_with_the_file(few_steps, make):
    def compare(texts):
        change = FileChange(*texts, differ=edits_between)
        for line in range(1, len(change.old), 20):
            change.judge(line, line + 1, "", lambda _: False)
        patch("a.py", *(Side(text, "100644") for text in texts))

    assert_linear(compare, make, 200)


@pytest.mark.parametrize("seed", range(15))
def test_each_differ_turns_the_old_lines_into_the_new(few_steps, seed):
    chance = Random(seed)
    old, new = (chance.choices("abcd", k=chance.randint(0, 60)) for _ in range(2))
    assert applied(edits_between(old, new), old, new) == new
    assert applied(BoundedMatcher(old, new).edits(), old, new) == new


@pytest.mark.parametrize("seed", range(15))
def test_ordinary_files_get_difflibs_answer(seed):
    chance = Random(seed)
    old = [f"{chance.randrange(40)}\n" for _ in range(chance.randint(1, 100))]
    new = [chance.choice([line] * 9 + ["new\n"]) for line in old if chance.random() < 0.9]
    assert BoundedMatcher(old, new).get_opcodes() == SequenceMatcher(None, old, new).get_opcodes()
    written = patch("f", Side("".join(old), "100644"), Side("".join(new), "100644"))
    assert written == "diff --git a/f b/f\n" + "".join(unified_diff(old, new, "a/f", "b/f"))


def test_the_users_git_settings_do_not_change_the_edits(monkeypatch, tmp_path):
    (tmp_path / "config").write_text("[diff]\ninterHunkContext = 9\nexternal = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    assert [edit.old for edit in edits_between("abcd", "xbcy")] == [range(1), range(3, 4)]


@pytest.mark.django_db(transaction=True)
def test_git_compares_a_long_file_outside_any_transaction(git, monkeypatch):
    in_transaction = []

    def watched(old, new):
        in_transaction.append(connection.in_atomic_block)
        return edits_between(old, new)

    monkeypatch.setattr(comparison, "edits_between", watched)
    before, after = every_tenth_edited(20_000)
    sha = git.commit("Start", {"cart.py": before})
    git.commit("Check the inputs (#7)", {"cart.py": after})
    edited, kept = (
        thread(comment(id, f"Line {line} is odd", original_commit_id=sha, original_line=line))
        for id, line in ((1, 19_001), (2, 19_005))
    )
    git.sync()
    assert (verdict(edited), verdict(kept)) == (("accepted", "code"), ("ignored", "code"))
    assert in_transaction == [False]
