"""Publishing into a file that a team wrote changes only our lines, and can be taken back."""

import json
import random

import pytest

from reviews.domain.policy.schema import EMPTY
from reviews.formats.config import toml_text, yaml_text
from reviews.formats.targets.registry import write_targets
from reviews.formats.targets.workspace import BEGIN, END, Workspace
from tests.policy import written_files
from tests.policy.test_targets import POLICY, lines_changed, published

RABBIT, AGENT, RULES = ".coderabbit.yaml", ".pr_agent.toml", ".opencodereview/rule.json"
ONLY_ADDING = "schema: 1\nnoise_filter: {ignore_files: [dist/**]}"


def with_prompt(prompt, **rules):
    return json.dumps({"schema": 1, "prompts": {"instructions": prompt}, "noise_filter": rules})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            RABBIT,
            "reviews:\n  path_instructions:\n    - path: src/**\n      instructions:\n"
            '        "Look for locks\n        that are never released."',
        ),
        (AGENT, "[pr_reviewer]\nextra_instructions = '''\nMind \\d.\n'''\n"),
        (RULES, '{\n\t"include": ["caf\\u00e9", "b"],\n\t"rules": [\n\t\t{"path": "a"}\n\t]\n}'),
    ],
)
def test_wrapped_text_escapes_and_quotes_stay_as_the_team_wrote_them(path, text):
    after = published({path: text}, ONLY_ADDING)
    # In JSON, the line above ours needs a comma.
    assert lines_changed(text.replace(",\n", "\n"), after[path].replace(",\n", "\n")) == []
    assert published(after, targets=[]) == {path: text}


@pytest.mark.parametrize(
    ("target", "path", "written", "load"),
    [
        ("coderabbit", RABBIT, written_files.yaml_file, yaml_text.load),
        ("gemini", ".gemini/config.yaml", written_files.yaml_file, yaml_text.load),
        ("pr-agent", AGENT, written_files.toml_file, toml_text.load),
        ("ocr", RULES, written_files.json_file, json.loads),
        ("claude", "REVIEW.md", written_files.markdown_file, str),
    ],
)
def test_after_any_publications_dropping_the_target_gives_the_file_back(
    target, path, written, load
):
    chance = random.Random(7)
    for _ in range(25):
        before = {path: written(chance) or "\n"}
        later = with_prompt(chance.choice(written_files.WORDS), max_comments_per_pr=3)
        files = before
        for policy in chance.sample([POLICY, ONLY_ADDING, later], 2):
            files = published(files, policy, [target])
            assert published(files, policy, [target]) == files, before
            assert load(files[path]) != load(before[path])
        remarks = [line for line in before[path].split("\n") if line.lstrip().startswith("#")]
        assert all(line in files[path] for line in remarks), before
        assert published(files, targets=[]) == before


def test_what_the_team_edits_in_between_stays_when_the_target_is_dropped():
    text = "reviews:\n  path_filters: [ ]  # None yet\n  poem: true\n"
    files = published({RABBIT: text}, targets=["coderabbit"])
    files[RABBIT] = (
        "# New\n" + files[RABBIT].replace("poem: true", "poem: false") + "language: zh\n"
    )
    expected = "# New\n" + text.replace("true", "false") + "language: zh\n"
    assert published(files, targets=[]) == {RABBIT: expected}


def test_it_is_said_when_a_dropped_targets_file_cannot_be_cleaned():
    files = {RABBIT: "broken: [\n" + published({}, targets=["coderabbit"])[RABBIT]}
    write_targets(EMPTY, [], workspace := Workspace(files, files.get))
    assert workspace.notes == [
        f"{RABBIT} cannot be read, so ocr-web's settings in it stay as they are."
    ]


def test_a_list_that_is_shared_through_an_anchor_is_given_back():
    text = "skip: &skip ['!a']\nreviews:\n  path_filters: *skip\n"
    files = published({RABBIT: text}, ONLY_ADDING, ["coderabbit"])
    assert yaml_text.load(files[RABBIT])["skip"] == ["!a"]
    assert published(files, targets=[]) == {RABBIT: text}


@pytest.mark.parametrize("line", ['# x-ocr-web: {"a": 1}', '"inheritance": {"is": 1}', END, BEGIN])
def test_a_prompt_that_looks_like_our_own_marks_is_only_text(line):
    before, policy = {RABBIT: "language: zh\n"}, with_prompt(f"First\n{line}\nLast")
    once = published(before, policy)
    assert published(once, policy) == once
    assert line in yaml_text.load(once[RABBIT])["reviews"]["path_instructions"][0]["instructions"]
    assert published(once, targets=[]) == before


def test_a_teams_text_that_mentions_our_markers_is_not_taken_for_ours():
    before = {"REVIEW.md": f"Leave `{BEGIN}` alone.\nKeep this line.\nIt ends at `{END}`."}
    once = published(before, targets=["claude"])
    assert once["REVIEW.md"].startswith(before["REVIEW.md"])
    once["REVIEW.md"] += "Added below.\n"
    assert published(once, targets=[])["REVIEW.md"] == before["REVIEW.md"] + "\nAdded below.\n"
