"""What the back-test counts as enforced by a key is what the written keys drop."""

import json
import random
import re
from fnmatch import fnmatchcase

import pytest

from reviews.formats.config import toml_text, yaml_text
from reviews.formats.targets.keys import Posted, dropping
from reviews.formats.targets.registry import TARGETS, support
from tests.policy.test_reach import POSTS_AS, facts, muting, written

GEMINI, AGENT = ".gemini/config.yaml", ".pr_agent.toml"
GLOBS = "*.lock", "dist/", "/docs", "src/*.gen.py", "v1.2", "**/snap/**", "a/*/b", "!dist/keep.js"
PATHS = (
    *("yarn.lock", "a/b.lock", "dist/a.js", "web/dist/a.js", "dist/keep.js", "docs/a.md"),
    *("a/docs/a.md", "src/a.gen.py", "src/x/a.gen.py", "v1.2", "v1.2/a.py", "x/snap/y/z", "a/x/b"),
    *("a/x/y/b", "a/x/b/c.py", "main.py", ""),
)


def posted(target, stated="", placement="inline", commit="c1", **given):
    reviewer = given.pop("reviewer", POSTS_AS[target])
    severity = stated if stated in ("low", "medium", "high", "critical") else "unknown"
    return Posted(facts(reviewer, severity=severity, **given), placement, stated, commit)


def dropped(target, found, **rules):
    return dropping(target, muting(**rules).noise_filter)(found)


def whole_path_matches(glob, path):
    """As minimatch and doublestar have it."""
    steps = {"**/": "(?:.*/)?", "**": ".+", "*": "[^/]*"}
    parts = re.split(r"(\*\*/|\*\*|\*)", glob)
    return bool(re.fullmatch("".join(steps.get(p, re.escape(p)) for p in parts), path))


def is_skipped(target, files, path):
    """Reads the written file as its vendor does."""
    if target == "pr-agent":
        ignore = toml_text.load(files.get(AGENT, "")).get("ignore", {})
        by_glob = any(fnmatchcase(path, glob) for glob in ignore.get("glob", []))
        return by_glob or any(re.match(regex, path) for regex in ignore.get("regex", []))
    rabbit = yaml_text.load(files.get(".coderabbit.yaml", "reviews: {}"))["reviews"]
    globs = {
        "ocr": json.loads(files.get(".opencodereview/rule.json", "{}")).get("exclude", []),
        "gemini": yaml_text.load(files.get(GEMINI, "{}")).get("ignore_patterns", []),
        "coderabbit": [glob[1:] for glob in rabbit.get("path_filters", [])],
    }
    return any(whole_path_matches(glob, path) for glob in globs.get(target, []))


@pytest.mark.parametrize("target", TARGETS)
def test_the_files_that_count_as_dropped_are_those_that_the_written_keys_skip(target):
    chance, total = random.Random(3), 0
    for _ in range(12):
        mutes = [
            {"reviewer": who, "paths": chance.sample(GLOBS, 2), "category": category}
            for who in chance.sample([None, POSTS_AS[target], "qwen"], 2)
            for category in [chance.choice([None, None, "style"])]
        ]
        policy = muting(*mutes, ignore_files=chance.sample(GLOBS, 2))
        files = written(policy, [target]).changes
        counted = dropping(target, policy.noise_filter)([posted(target, path=p) for p in PATHS])
        assert counted == [is_skipped(target, files, path) for path in PATHS], policy.noise_filter
        total += sum(counted)
    for setting in "ignore_files", "mute by paths alone":
        assert support(TARGETS[target], setting) == ("enforced" if total else "prompt_only")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("rule", [{"min_severity": "high"}, {"max_comments_per_pr": 0}])
def test_the_support_table_calls_a_limit_enforced_only_where_a_key_drops_something(target, rule):
    found = [posted(target, "low"), posted(target, "importance: 3")]
    found.append(posted(target, placement="body", reviewer="pr-agent"))
    level = support(TARGETS[target], *rule)
    assert any(dropped(target, found, **rule)) == (level != "prompt_only")
    assert (level == "enforced") == (target == "gemini" and "min_severity" in rule)


@pytest.mark.parametrize("floor", ["low", "medium", "high", "critical"])
def test_geminis_threshold_drops_by_its_own_label_whatever_always_keep_protects(floor):
    labels = ["low", "medium", "high", "critical"]
    settings = yaml_text.load(written(muting(min_severity=floor)).changes.get(GEMINI, "{}"))
    threshold = settings.get("code_review", {}).get("comment_severity_threshold")
    assert threshold == (None if floor == "low" else floor.upper())
    found = [posted("gemini", label, category="security") for label in [*labels, ""]]
    expected = [n < labels.index(floor) for n in range(4)]
    assert dropped("gemini", found, min_severity=floor) == [*expected, False]


def test_geminis_cap_is_for_each_review_and_only_for_what_is_left():
    found = [
        *(posted("gemini", label) for label in ("medium", "critical", "high")),
        posted("gemini", "critical", path="a.lock"),
        *[posted("gemini", "medium", commit="c2")] * 2,
        *[posted("gemini", "medium", commit="")] * 3,
    ]
    gone = dropped("gemini", found, max_comments_per_pr=2, ignore_files=["*.lock"])
    assert [n for n, is_gone in enumerate(gone) if is_gone] == [0, 3]


@pytest.mark.parametrize(
    ("floor", "score"), [("low", 0), ("medium", 7), ("high", 8), ("critical", 8)]
)
def test_pr_agents_score_binds_only_improve_and_is_never_above_8(floor, score):
    files = written(muting(min_severity=floor, always_keep={}), ["pr-agent"])
    section = toml_text.load(files.changes.get(AGENT, "")).get("pr_code_suggestions", {})
    assert section.get("suggestions_score_threshold", 0) == score
    assert ["against a higher" in note for note in files.notes] == [True] * (score == 8)
    scored = [posted("pr-agent", f"importance: {n}") for n in range(1, 11)]
    assert dropped("pr-agent", scored, min_severity=floor) == [n < score for n in range(1, 11)]
    others = [posted("pr-agent", label, "body") for label in ("Low", "Medium", "", "Advisory")]
    assert dropped("pr-agent", others, min_severity=floor) == [score > 0, False, False, False]


def test_pr_agents_cap_is_only_a_number_in_its_prompt():
    issues = [posted("pr-agent", "", "body", reviewer="pr-agent", line_start=n) for n in (1, 2, 3)]
    assert dropped("pr-agent", issues, max_comments_per_pr=2) == [False] * 3


THRESHOLD, MOST = "comment_severity_threshold", "max_review_comments"
FINDINGS, SCORE = "num_max_findings", "suggestions_score_threshold"


@pytest.mark.parametrize(
    ("key", "theirs", "rule", "after", "said"),
    [
        (THRESHOLD, "CRITICAL", "high", "CRITICAL", "stays at your value of CRITICAL"),
        (THRESHOLD, "HIGH", "high", "HIGH", ""),
        (THRESHOLD, "LOW", "medium", "MEDIUM", "of LOW is replaced with MEDIUM"),
        (THRESHOLD, "loud", "medium", "MEDIUM", "of loud is replaced with MEDIUM"),
        (MOST, 3, 8, 3, "stays at your value of 3"),
        (MOST, -1, 8, 8, "of -1 is replaced with 8"),
        (MOST, None, 0, 0, ""),
        (FINDINGS, None, 8, None, "stays at its default of 3"),
        (FINDINGS, None, 2, 2, ""),
        (FINDINGS, 10, 8, 8, "of 10 is replaced with 8"),
        (FINDINGS, "5", 8, "5", "stays at your value of 5"),
        (SCORE, 9, "medium", 9, "stays at your value of 9"),
        (SCORE, 3, "medium", 7, "of 3 is replaced with 7"),
    ],
)
def test_a_limit_never_makes_a_bot_say_more_than_before(key, theirs, rule, after, said):
    section = {FINDINGS: "pr_reviewer", SCORE: "pr_code_suggestions"}.get(key, "code_review")
    target, path, load, text = (
        ("gemini", GEMINI, yaml_text.load, f"{section}:\n  {key}: {theirs}\n")
        if section == "code_review"
        else ("pr-agent", AGENT, toml_text.load, f"[{section}]\n{key} = {json.dumps(theirs)}\n")
    )
    before = {} if theirs is None else {path: text}
    name = "min_severity" if isinstance(rule, str) else "max_comments_per_pr"
    files = written(muting(**{name: rule}, always_keep={}), [target], before)
    assert load((before | files.changes)[path])[section].get(key) == after
    assert [said in note for note in files.notes] == [True] * bool(said)


def test_pr_agent_keeps_ignoring_what_it_ignores_unasked_unless_the_team_chose_otherwise():
    policy = muting(ignore_files=["dist/**"])
    for before, globs in (
        ({}, ["dist/**", "vendor/**"]),
        ({AGENT: "ignore.glob = []\n"}, ["dist/**"]),
    ):
        after = written(policy, ["pr-agent"], before).changes[AGENT]
        assert toml_text.load(after)["ignore"] == {"glob": globs}
