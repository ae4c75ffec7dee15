"""Each reviewer's files are read with the meaning that they have for that reviewer."""

import json
import random
import re
from fnmatch import fnmatchcase

import pytest

from reviews.domain.errors import UserError
from reviews.domain.policy.values import path_matcher
from reviews.formats.config import policy_file
from reviews.formats.targets.registry import TARGETS
from reviews.formats.team_files import globs, words
from reviews.formats.team_files.importing import read_files
from reviews.formats.team_files.registry import PATHSPECS, READERS, target_at
from tests.policy.test_targets import published
from tests.team_files.files import (
    AGENT,
    COPILOT,
    FILES,
    GEMINI,
    GUIDE,
    NESTED,
    NOTES,
    RABBIT,
    RULES,
    WEB,
    imported,
)


def read(path, text=None):
    found = read_files({path: FILES[path] if text is None else text})
    return found.data, found.files[0]


def prompts(*pairs):
    return [{"path": path, "prompt": prompt} for path, prompt in pairs]


def test_git_finds_each_file_that_a_reader_knows(git):
    others = [
        ".github/instructions/ocr-web-1.instructions.md",
        "docs/REVIEW.md",
        "a/.pr_agent.toml",
    ]
    git.commit("Start", FILES | dict.fromkeys(others, "x"))
    listed = git.git("ls-files", "--", *PATHSPECS).split("\n")
    assert {*filter(target_at, listed)} == FILES.keys()
    assert [*READERS] == [*TARGETS]


def test_coderabbits_includes_are_no_excludes_and_its_catch_all_is_general():
    data, file = read(RABBIT)
    assert data == {
        "modes": {"balanced": {"strength": "deep"}},
        "noise_filter": {"ignore_files": ["dist/**", "**/*.png", "**/*.svg"]},
        "prompts": {
            "persona": "Be kind.",
            "instructions": "Mind the locks.",
            "paths": prompts(("api/**", "Check the auth.\n\nCheck the tenant.")),
        },
    }
    assert file.left_by_reason == {
        words.INCLUDES: ["reviews.path_filters: src/**"],
        words.NO_PLACE: ["language", "reviews.poem"],
    }
    assert file.notes == [words.FILES_FOR_ALL]


def test_coderabbits_usual_profile_does_not_make_other_reviewers_hurry():
    assert read(RABBIT, "reviews: {profile: chill}")[0] == {}


def test_pr_agents_regexes_are_for_paths_and_only_review_instructions_are_taken():
    data, file = read(AGENT)
    ignored = ["**/*.lock", "vendor/**", "**/*.min.js"]
    assert data == {
        "noise_filter": {"ignore_files": ignored, "max_comments_per_pr": 5},
        "prompts": {"instructions": "Mind the clock."},
    }
    assert file.left_by_reason == {
        words.NO_SUCH_RULE: [r"ignore.regex: \d+\.sql"],
        words.NO_PLACE: ["config.model", "pr_description.extra_instructions"],
    }
    assert {words.ONE_COMMAND, words.LIMITS_FOR_ALL} < {*file.notes}


@pytest.mark.parametrize(
    ("score", "level"), [(0, None), (6, None), (7, "medium"), (8, "medium"), (10, "high")]
)
def test_a_score_is_rounded_down_to_a_severity(score, level):
    data, file = read(AGENT, f"[pr_code_suggestions]\nsuggestions_score_threshold = {score}")
    assert (data.get("noise_filter", {}).get("min_severity"), bool(file.left)) == (level, not level)


def test_geminis_minus_one_is_no_cap():
    data, file = read(GEMINI)
    assert data == {"noise_filter": {"ignore_files": ["gen/**"], "min_severity": "high"}}
    assert file.left_by_reason[words.HIDES_NOTHING] == ["code_review.max_review_comments: -1"]


@pytest.mark.parametrize(
    ("head", "paths"),
    [
        ("applyTo: 'web/**/*.{ts,tsx}, ui/**'", ["web/**/*.ts", "web/**/*.tsx", "ui/**"]),
        ("applyTo: **/*.py", ["**/*.py"]),
        ("applyTo: ['*.md', a/b]", ["/*.md", "a/b"]),
        ("description: For people", []),
        ("applyTo: a/**\nexcludeAgent: code-review", []),
    ],
)
def test_copilots_instructions_are_for_the_paths_that_they_apply_to(head, paths):
    data, file = read(WEB, f"\ufeff---\n{head}\n---\nEscape it.\n".replace("\n", "\r\n"))
    assert data.get("prompts", {}).get("paths", []) == prompts(*((p, "Escape it.") for p in paths))
    assert bool(file.left) == (not paths)


def test_broken_front_matter_matters_only_where_it_names_the_paths():
    text = "---\ndescription: a\n**Bold** text\n---\nEscape it."
    assert "front matter is not valid" in read(WEB, text)[1].fault
    assert read(COPILOT, text)[0] == {"prompts": {"instructions": text}}


def test_bugbots_folder_is_the_path():
    assert read(NESTED)[0]["prompts"]["paths"] == prompts(("pay/**", FILES[NESTED].strip()))
    (entry,) = read("app/[id]/.cursor/BUGBOT.md", "Mind it.")[0]["prompts"]["paths"]
    assert [*map(path_matcher((entry["path"],)), ["app/[id]/a.ts", "app/i/a.ts"])] == [True, False]


def test_a_rule_that_ocr_never_uses_is_not_taken():
    rules = [
        ("a/**", "One."),
        ("a/**", "Two."),
        ("b/**", "rules/b.md"),
        ("**/*", "All."),
        ("c", "C."),
    ]
    settings = {"rules": [{"path": p, "rule": r} for p, r in rules], "exclude": ["web/", "*.js"]}
    data, file = read(RULES, json.dumps(settings | {"include": ["x/**"]}))
    assert data == {
        "noise_filter": {"ignore_files": ["/*.js"]},
        "prompts": {"instructions": "All.", "paths": prompts(("a/**", "One."))},
    }
    assert file.left_by_reason == {
        words.MATCHES_NOTHING: ["exclude: web/"],
        words.INCLUDES: ["include: x/**"],
        words.SHADOWED: ["rules: a/**", "rules: c"],
        words.IN_ANOTHER_FILE: ["rules: rules/b.md"],
    }
    assert words.TOP_ONLY in file.notes


@pytest.mark.parametrize(
    ("translate", "pattern", "rules"),
    [
        (globs.whole, "README.md", ["/README.md"]),
        (globs.whole, "./docs/*", ["docs/*"]),
        (globs.whole, "{a,b/{c,d}}/**", ["a/**", "b/c/**", "b/d/**"]),
        (globs.whole, "#notes/**", ["/#notes/**"]),
        (globs.whole, "**/*.@(js|ts)", []),
        (globs.whole, "v{1..3}/**", []),
        (globs.whole, "{a,b}" * 30, []),
        (globs.whole, "", []),
        (globs.from_fnmatch, "src/*.py", ["src/**/*.py"]),
        (globs.from_fnmatch, "*/gen/*", ["*/**/gen/**"]),
        (globs.from_fnmatch, "*.{a,b}", []),
        (globs.from_regex, "^vendor/", ["vendor/**"]),
        (globs.from_regex, r".*\.(png|svg)$", ["**/*.png", "**/*.svg"]),
        (globs.from_regex, "a|b", []),
        (globs.from_regex, "a+", []),
    ],
)
def test_a_pattern_becomes_gitignore_rules_or_none(translate, pattern, rules):
    assert translate(pattern) == rules


def test_a_rule_from_pr_agent_hides_no_file_that_pr_agent_reviewed():
    """Apart from what is inside a folder that the pattern names."""
    chance, hidden = random.Random(3), 0
    for _ in range(300):
        pieces = chance.choices(["a", "b", "/", "*", ".c"], k=chance.randint(1, 5))
        glob = re.sub(r"\*+", "*", "".join(pieces))
        hides = path_matcher(tuple(globs.from_fnmatch(glob)))
        for _ in range(20):
            steps = chance.choices(["a", "b", "ab", "a.c"], k=chance.randint(1, 4))
            if hides("/".join(steps)):
                hidden += 1
                assert any(fnmatchcase("/".join(steps[: n + 1]), glob) for n in range(len(steps)))
    assert hidden > 300


def test_what_ocr_web_wrote_is_not_read_as_the_teams():
    assert read_files(published({})).said == []
    assert read_files(published(FILES)).data == read_files(FILES).data


@pytest.mark.parametrize(
    "text",
    [
        "reviews: 3",
        "reviews: {profile: [a], path_filters: {a: b}, path_instructions: [3, {path: a}]}",
        "reviews: {path_filters: [3, ''], path_instructions: [{instructions: [a]}]}",
        "tone_instructions: [a]\n7: x",
    ],
)
def test_a_value_of_the_wrong_kind_is_named_and_not_taken(text):
    data, file = read(RABBIT, text)
    assert (data, file.fault, bool(file.left)) == ({}, "", True)


def test_a_broken_file_does_not_keep_the_others_from_being_read():
    found = read_files({RABBIT: "a: [", COPILOT: "Be brief.", "README.md": "Hello."})
    assert [bool(file.fault) for file in found.files] == [True, False]
    assert found.data == {"prompts": {"instructions": "Be brief."}}


def test_files_add_to_each_other_and_to_the_policy_and_only_once():
    mine = "schema: 1\nprompts:\n  instructions: Mine.\n  paths: [{path: '*.go', prompt: Go.}]\n"
    text = imported(FILES, mine)
    found = policy_file.parse(text).prompts
    general = ["Mine.", "Mind the locks.", "Mind the clock.", NOTES, FILES[GUIDE], FILES[COPILOT]]
    assert all(found.instructions.count(part.strip()) == 1 for part in general)
    assert (found.paths[0].path, found.paths[0].prompt) == ("*.go", "Go.\n\nWrap errors.")
    assert imported(FILES, text) == text


def test_an_edited_file_adds_only_its_new_lines_when_imported_again():
    edited = NOTES.replace("- a defect", "- a query changes\n- a defect")
    text = imported({"REVIEW.md": edited}, imported({"REVIEW.md": NOTES}))
    added = "# Review notes\n\n## Tests\nAsk for a test when:\n- a query changes"
    assert policy_file.parse(text).prompts.instructions == f"{NOTES}\n{added}"


def test_limits_that_differ_stay_in_their_files():
    found = read_files({AGENT: FILES[AGENT], GEMINI: "code_review: {max_review_comments: 40}"})
    assert "max_comments_per_pr" not in found.data["noise_filter"]
    assert all(words.DISAGREE in file.left_by_reason for file in found.files)


def test_what_no_policy_has_room_for_stays_in_the_file():
    many = json.dumps({"exclude": [f"d{n}/**" for n in range(502)]})
    files = {RULES: many, GUIDE: "word " * 60_000}
    guide, rules = read_files(files).files
    assert rules.left_by_reason == {words.TOO_MUCH: ["exclude: d500/**", "exclude: d501/**"]}
    assert (guide.said, guide.left_by_reason) == ([], {words.TOO_MUCH: []})
    full = imported(files)
    assert len(policy_file.parse(full).noise_filter.ignore_files) == 500
    with pytest.raises(UserError, match="ignore_files would have 501 items"):
        imported({GEMINI: FILES[GEMINI]}, full)
    with pytest.raises(UserError, match="Nothing was added, because a policy has at most 256 KiB"):
        imported({GUIDE: "one " * 40_000}, imported({COPILOT: "two " * 40_000}))
