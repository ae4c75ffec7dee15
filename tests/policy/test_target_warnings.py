"""A publication warns where the team's own files would defeat it."""

import json

import pytest

from reviews.domain.errors import UserError
from reviews.formats.config import toml_text
from reviews.formats.targets.registry import write_targets
from reviews.formats.targets.workspace import Workspace
from tests.policy.test_reach import muting, policy_of, written

RABBIT, GEMINI, AGENT = ".coderabbit.yaml", ".gemini/config.yaml", ".pr_agent.toml"
RULES, COPILOT = ".opencodereview/rule.json", ".github/copilot-instructions.md"
ANY = muting({"category": "style"})


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        (GEMINI, "code_review: {disable: true}", "reviews nothing"),
        (GEMINI, "code_review: {pull_request_opened: {code_review: false}}", "only when asked"),
        (GEMINI, "code_review: {disable: false, pull_request_opened: {summary: false}}", ""),
        (".coderabbit.yml", "reviews: {auto_review: {enabled: false}}", "only when asked"),
        (RABBIT, "reviews: {auto_review: {enabled: true, drafts: false}}", ""),
        (AGENT, "[config]\npublish_output = false", "posts nothing"),
        (AGENT, "[config]\ndisable_auto_feedback = true", "only when asked"),
        (AGENT, "[github_app]\npr_commands = ['/describe']", "only when asked"),
        (AGENT, "[github_app]\npr_commands = ['/describe', '/improve --a=b']", ""),
        (AGENT, "[github_action_config]\nauto_review = false\nauto_improve = false", "when asked"),
        (AGENT, "[github_action_config]\nauto_review = false", ""),
        (
            AGENT,
            "[gitlab]\npr_commands = ['/review --pr_reviewer.extra_instructions=A']",
            "overrides",
        ),
    ],
)
def test_a_target_that_its_own_file_turns_off_is_named(path, text, said):
    notes = written(ANY, before={path: text}).notes
    assert [note.startswith(path) and said in note for note in notes] == [True] * bool(said)
    assert written(ANY, ["claude"], {path: text}).notes == []


def test_it_is_said_when_someone_kept_our_file_from_copilots_review():
    [(path, text)] = written(ANY, ["copilot"]).changes.items()
    assert written(ANY, ["copilot"], {path: text}).notes == []
    edited = text.replace("\n---\n", '\nexcludeAgent: "code-review"\n---\n')
    [note] = written(ANY, ["copilot"], {path: edited}).notes
    assert f"turned off for {path} by excludeAgent" in note


@pytest.mark.parametrize(
    ("path", "text", "named"),
    [
        (RABBIT, "reviews: {path_filters: ['src/**', 'dist/app/**', '!out/**']}", "dist/app/**"),
        (RABBIT, "reviews: {path_filters: ['**/*.lock', '**/*.py']}", "**/*.lock"),
        (RABBIT, "reviews: {path_instructions: [{path: dist/**, instructions: A}]}", "dist/**"),
        (RULES, '{"include": ["dist/*.js", "**/*_test.go"]}', "dist/*.js"),
    ],
)
def test_files_that_the_team_wants_reviewed_and_the_policy_leaves_out_are_named(path, text, named):
    policy = muting(ignore_files=["dist/**", "*.lock", "src/gen/**", "/*.py"])
    [note] = written(policy, before={path: text}).notes
    assert note.endswith(f"will no longer be reviewed: {named}.")


def test_a_prompt_for_files_that_the_team_excludes_or_has_a_first_rule_for_is_named():
    policy = policy_of(prompts={"paths": [{"path": g, "prompt": "A"} for g in ("a/**", "b/**")]})
    theirs = {"exclude": ["a/**"], "rules": [{"path": "b/x/**", "rule": "Mine."}]}
    excluded, shadowed = written(policy, before={RULES: json.dumps(theirs)}).notes
    assert excluded.endswith("their prompts are not used: a/**.")
    assert shadowed.endswith("does not reach b/x/**.")


def test_a_profile_that_is_replaced_is_named():
    before = {RABBIT: "reviews: {profile: chill}\n"}
    [note] = written(policy_of(default_mode="deep"), before=before).notes
    assert "your reviews.profile of chill is replaced with assertive" in note
    assert written(policy_of(default_mode="quick"), before=before).notes == []


@pytest.mark.parametrize(
    ("text", "mute", "is_opposite"),
    [
        ("- Ensure each method has a docstring.", {"category": "documentation"}, True),
        ("Public functions must have\nunit tests.", {"category": "tests"}, True),
        ("Flag magic numbers.", {"phrase": "Magic number", "reviewer": "copilot"}, True),
        ("Flag magic numbers.", {"phrase": "magic number", "reviewer": "claude"}, False),
        ("Check naming.", {"category": "style", "paths": ["tests/**"]}, False),
        ("Check naming.", {"category": "style", "phrase": "blank line"}, False),
        ("Do not flag formatting.", {"category": "style"}, False),
        ("## Never do this\n\n- Comment on formatting\n", {"category": "style"}, False),
        ("## Skip\n\n- Typos\n\n## Do\n\n- Check formatting\n", {"category": "style"}, True),
        ("Run `make fmt` for formatting.", {"category": "style"}, False),
        ("```\ncheck formatting\n```", {"category": "style"}, False),
    ],
)
def test_a_plain_request_for_what_is_muted_is_quoted(text, mute, is_opposite):
    notes = written(muting(mute), ["copilot", "claude"], {COPILOT: text}).notes
    assert len(notes) == is_opposite
    assert all(
        note.startswith(f'{COPILOT} asks for what the policy holds back: "') for note in notes
    )


def test_what_we_wrote_ourselves_is_not_taken_for_the_teams_opposite():
    policy = policy_of(
        noise_filter={"mute": [{"category": "style"}]}, prompts={"instructions": "Check naming."}
    )
    assert written(policy, before=written(policy).changes).notes == []


def test_a_file_that_cannot_be_read_for_warnings_does_not_stop_the_publication():
    def read(path):
        raise UserError(f"{path} is a link.")

    write_targets(ANY, ["copilot"], files := Workspace([COPILOT], read))
    assert (len(files.changes), files.notes) == (1, [])


def test_qodos_newer_review_is_told_where_it_reads():
    before = {AGENT: "[github_app]\npr_commands = ['/agentic_review']\n"}
    after = toml_text.load(written(ANY, ["pr-agent"], before).changes[AGENT])
    assert "about style" in after["review_agent"]["issues_user_guidelines"]
    assert "review_agent" not in written(ANY, ["pr-agent"]).changes[AGENT]


def test_what_happens_to_one_files_values_is_one_note():
    before = {GEMINI: "code_review: {comment_severity_threshold: LOW, max_review_comments: 2}\n"}
    policy = muting(min_severity="high", max_comments_per_pr=5, always_keep={})
    [note] = written(policy, ["gemini"], before).notes
    assert "replaced with HIGH. Also, code_review.max_review_comments stays at your value" in note
