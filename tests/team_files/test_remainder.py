"""Publishing does not write back what the team's own files say."""

import random

import pytest

from reviews.formats.config import policy_file, yaml_text
from reviews.formats.targets.blocks import BEGIN
from reviews.formats.targets.registry import TARGETS, write_targets
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.registry import target_at
from reviews.queries.policy.drafts import with_part
from tests.policy.test_targets import published
from tests.team_files.files import (
    BUGBOT,
    FILES,
    GEMINI,
    NESTED,
    NOTES,
    RABBIT,
    imported,
)


def files_of(target):
    return {path: text for path, text in FILES.items() if target_at(path) == target}


def our_block(theirs, policy):
    return published({"REVIEW.md": theirs}, policy, ["claude"])["REVIEW.md"].partition(BEGIN)[2]


@pytest.mark.parametrize("start", [policy_file.BLANK, policy_file.STARTER])
@pytest.mark.parametrize("target", TARGETS)
def test_publishing_straight_after_an_import_changes_nothing(target, start):
    files = files_of(target)
    assert published(files, imported(files, start), [target]) == files


@pytest.mark.parametrize("target", TARGETS)
def test_each_reviewer_gets_the_others_text_but_not_its_own_again(target):
    after = published(FILES, imported(FILES), [target])
    text = "".join(
        text for path, text in after.items() if path not in FILES.keys() - files_of(target)
    )
    counts = {text.count(said) for said in ("Mind the locks.", "Mind the clock.", "whole words")}
    # PR-Agent has a text for each of two commands, and ocr one for each path.
    assert 0 not in counts if target in ("pr-agent", "ocr") else counts == {1}
    assert published(after, imported(FILES), [target]) == after
    assert published(after, targets=[]) == FILES


def test_a_rule_added_later_adds_only_itself():
    files = {RABBIT: FILES[RABBIT]}
    policy = with_part(imported(files), {"noise_filter": {"ignore_files": ["out/**"]}})
    after = published(files, policy, ["coderabbit"])[RABBIT]
    reviews = yaml_text.load(after)["reviews"]
    assert reviews["path_filters"] == ["!dist/**", "!**/*.{png,svg}", "src/**", "!out/**"]
    assert [after.count(said) for said in ("dist/", "png", "the locks", "the auth")] == [1] * 4
    assert reviews["profile"] == "assertive"


def test_a_limit_changed_in_the_policy_is_written_and_can_be_changed_back():
    files = {GEMINI: FILES[GEMINI]}
    policy = imported(files)
    raised = published(files, policy.replace("high", "critical"), ["gemini"])
    assert "CRITICAL" in raised[GEMINI]
    assert published(raised, policy, ["gemini"]) == files


def test_a_file_that_the_repository_does_not_have_is_simply_written():
    assert NOTES in published({}, imported({"REVIEW.md": NOTES}), ["claude"])["REVIEW.md"]


def test_a_folders_text_is_written_once_the_policy_has_it_for_all_files():
    policy = imported({BUGBOT: FILES[NESTED]})
    assert FILES[NESTED] in published({NESTED: FILES[NESTED]}, policy, ["bugbot"])[BUGBOT]


@pytest.mark.parametrize(
    "edited",
    [
        NOTES.replace("A float\nin", "A float in").replace("cents. ", "cents.\n"),
        NOTES.replace("- a", "* a").replace("## Tests", "### Tests"),
        NOTES + "\nNever log a card number.\n",
    ],
)
def test_the_team_may_rewrap_and_add_to_its_file(edited):
    assert our_block(edited, imported({"REVIEW.md": NOTES})) == ""


def test_a_line_added_to_the_imported_text_is_written_under_its_headings():
    policy = imported({"REVIEW.md": NOTES.replace("- a defect", "- a query changes\n- a defect")})
    block = our_block(NOTES, policy)
    assert "# Review notes\n\n## Tests\nAsk for a test when:\n- a query changes\n" in block
    assert not any(said in block for said in ("cents", "a branch", "total"))


def test_a_block_of_code_is_written_whole_or_not_at_all():
    block = our_block(NOTES, imported({"REVIEW.md": NOTES.replace("total = 0", "total = 1")}))
    assert "```python\n# Not a heading\n\ntotal = 1\n```" in block


def test_whatever_two_files_hold_neither_is_written_back_to_its_reviewer():
    chance = random.Random(5)
    lines = ["", "# {}", "- {}", "  - {}:", "{}.", "{}", "    {}", "| {} |", "```", "````", "~~~"]
    for _ in range(150):
        files = {
            path: "\n".join(line.format(word) for line in chance.choices(lines, k=6)) + f"\n{word}!"
            for path, word in [("REVIEW.md", "apple"), (BUGBOT, "pear")]
        }
        after = published(files, imported(files), ["claude", "bugbot"])
        assert "apple" not in after["REVIEW.md"].removeprefix(files["REVIEW.md"]), files
        assert "pear" not in after[BUGBOT].removeprefix(files[BUGBOT]), files


def test_a_sentence_edited_on_one_side_is_pointed_out():
    files = {"REVIEW.md": NOTES.replace("in cents", "in pence")}
    workspace = Workspace(files, files.get)
    write_targets(policy_file.parse(imported({"REVIEW.md": NOTES})), ["claude"], workspace)
    said = 'REVIEW.md says "Money is kept in pence.", and the policy says "Money is kept in cents."'
    assert sum(note.startswith(said) for note in workspace.notes) == 1
    assert workspace.changes["REVIEW.md"].count("a branch is added") == 1
