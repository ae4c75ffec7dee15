import json
import os
import subprocess
from difflib import SequenceMatcher

import jsonschema
import pytest

from reviews.domain.errors import UserError
from reviews.formats.config import policy_file, toml_text, yaml_text
from reviews.formats.targets.registry import TARGETS, write_targets
from reviews.formats.targets.workspace import Workspace

POLICY = """\
schema: 1
noise_filter:
  ignore_files: ["*.lock", "web/", "src/*.gen.py"]
  deny_phrases: [consider refactoring]
  min_severity: high
  max_comments_per_pr: 8
default_mode: deep
prompts:
  instructions: "Mind the money.\\n# Not a comment: 'yes' \\\\d \\"\\"\\""
  paths: [{path: "api/**", prompt: Check the auth.}, {path: "api/pay/**", prompt: Check retries.}]
"""
THEIRS = {
    ".coderabbit.yaml": "# Team\nreviews:\n  profile: chill  # calm\n  path_filters:\n"
    '    - "!**/*.lock"\n    # Built\n    - "!out/**"\n# The end\nlanguage: zh\n',
    ".gemini/config.yaml": "have_fun: false\nignore_patterns: []\n",
    ".pr_agent.toml": '# Team\n[pr_reviewer]\nextra_instructions = "Be brief."\n',
    ".opencodereview/rule.json": '{\n  "exclude": [\n    "out/**"\n  ]\n}\n',
    "REVIEW.md": "# Notes\n",
}


def published(files, text=POLICY, targets=TARGETS):
    workspace = Workspace(files, files.get)
    write_targets(policy_file.parse(text), targets, workspace)
    return {path: text for path, text in (files | workspace.changes).items() if text}


def test_settings_with_a_real_key_are_written_in_each_tools_terms():
    files = published({})
    rabbit, gemini = (yaml_text.load(files[p]) for p in (".coderabbit.yaml", ".gemini/config.yaml"))
    assert (rabbit["inheritance"], rabbit["reviews"]["profile"]) == (True, "assertive")
    assert rabbit["reviews"]["path_filters"] == ["!**/*.lock", "!**/web/**", "!src/*.gen.py"]
    assert gemini["code_review"] == {"comment_severity_threshold": "HIGH", "max_review_comments": 8}
    agent = toml_text.load(files[".pr_agent.toml"])
    assert agent["ignore"]["glob"] == ["*.lock", "web/**", "**/web/**", "vendor/**"]
    assert '\'yes\' \\d """' in agent["pr_reviewer"]["extra_instructions"]
    first = json.loads(files[".opencodereview/rule.json"])["rules"][0]
    assert all(words in first["rule"] for words in ("the money", "the auth", "retries"))


@pytest.mark.parametrize("before", [{}, THEIRS])
def test_publishing_again_changes_nothing_and_withdrawing_leaves_what_was_there(before):
    once = published(before)
    assert published(once) == once
    assert published(once, targets=[]) == before


@pytest.mark.parametrize("before", [{}, THEIRS])
@pytest.mark.parametrize("said", ["", "default_mode: balanced", "noise_filter: {always_keep: {}}"])
def test_a_policy_that_says_nothing_writes_nothing_and_takes_back_what_was_written(before, said):
    assert published(before, f"schema: 1\n{said}") == before
    assert published(published(before), f"schema: 1\n{said}") == before


def test_what_is_no_longer_wanted_goes_but_not_what_people_had_or_added():
    files = published(THEIRS)
    files[".coderabbit.yaml"] = files[".coderabbit.yaml"].replace("!**/web/**", "!**/site/**")
    rabbit = yaml_text.load(published(files, "schema: 1")[".coderabbit.yaml"])
    assert rabbit["reviews"]["path_filters"] == ["!**/*.lock", "!out/**", "!**/site/**"]
    assert (rabbit["reviews"]["profile"], "inheritance" in rabbit) == ("chill", False)


def test_long_guidance_stays_within_each_tools_limit():
    lines = [f"Rule number {n} is long enough to matter." for n in range(900)]
    files = published({}, json.dumps({"schema": 1, "prompts": {"instructions": "\n".join(lines)}}))
    copilot = [text for path, text in files.items() if "instructions.md" in path]
    assert max(map(len, copilot)) <= 4000
    assert all(line in "".join(copilot) for line in lines)
    assert len(files[".cursor/BUGBOT.md"]) <= 30_000
    entries = yaml_text.load(files[".coderabbit.yaml"])["reviews"]["path_instructions"]
    assert max(len(entry["instructions"]) for entry in entries) <= 20_000


def test_a_rule_with_an_exception_is_not_exported():
    text = "schema: 1\nnoise_filter: {ignore_files: ['*.lock', dist/**, '!keep.lock']}"
    assert json.loads(published({}, text)[".opencodereview/rule.json"])["exclude"] == ["dist/**"]


def test_a_broken_file_is_not_overwritten():
    with pytest.raises(UserError, match=r"config\.yaml cannot be read"):
        published({".gemini/config.yaml": "a: [1"})


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return whole[: len(part)] == part
    return not part or (part in whole if isinstance(part, str) else part == whole)


def lines_changed(before, after):
    """The team's lines that are no longer there as they were."""
    old = before.splitlines()
    edits = SequenceMatcher(None, old, after.splitlines(), autojunk=False).get_opcodes()
    return [line for tag, a, b, _, _ in edits if tag != "equal" for line in old[a:b]]


def test_real_configs_lose_nothing(samples):
    places = {
        "coderabbit/*": (".coderabbit.yaml", yaml_text.load),
        "gemini/*.yaml": (".gemini/config.yaml", yaml_text.load),
        "pr-agent/*": (".pr_agent.toml", toml_text.load),
        "ocr-rule/*": (".opencodereview/rule.json", json.loads),
        "gemini/*.md": (".gemini/styleguide.md", str),
        "bugbot/*": (".cursor/BUGBOT.md", str),
        "claude-review-md/*": ("REVIEW.md", str),
        "copilot/*": (".github/copilot-instructions.md", str),
    }
    schema = json.loads((samples / "configs/schemas/coderabbit-schema.v2.json").read_text())
    jsonschema.validate(yaml_text.load(published({})[".coderabbit.yaml"]), schema)
    lists_only = "schema: 1\nnoise_filter: {ignore_files: [zz/**]}"
    for glob, (path, load) in places.items():
        found = list((samples / "configs").glob(glob))
        assert found, glob
        for sample in found:
            before = {path: sample.read_text()}
            assert holds(load(published(before, lists_only)[path]), load(before[path])), sample
            after = published(before)
            remarks = (line.strip() for line in before[path].split("\n") if line.strip()[:1] == "#")
            assert [line for line in remarks if line not in after[path]] == [], sample
            assert len(lines_changed(before[path], after[path])) <= 4, sample
            assert published(after, targets=[]) == before, sample
            if path == ".coderabbit.yaml":
                jsonschema.validate(load(after[path]), schema)


@pytest.mark.skipif(not os.environ.get("OCR_BINARY"), reason="OCR_BINARY names no alibaba ocr")
def test_the_real_ocr_obeys_the_rules(git, tmp_path):
    def ocr(*arguments):
        env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
        env |= {"OCR_NO_UPDATE": "1", "OCR_ENABLE_TELEMETRY": "0"}
        command = [os.environ["OCR_BINARY"], *arguments]
        return subprocess.check_output(command, cwd=git.path, env=env, text=True)

    git.commit("Start", {"a.py": ""})
    built_in = ocr("rules", "check", "api/pay/card.py")
    git.commit("Policy", published({}, targets=["ocr"]))
    ours = ocr("rules", "check", "api/pay/card.py")
    assert all(words in ours for words in ("the money", "the auth", "retries"))
    assert max(built_in.split("\n"), key=len) in ours
    sha = git.commit("Change", {"a/web/cart.js": "x\n", "src/a.gen.py": "x\n", "api/a.py": "x\n"})
    preview = json.loads(ocr("review", "--preview", "--commit", sha, "-f", "json"))
    assert [file["path"] for file in preview["files"] if file["will_review"]] == ["api/a.py"]
