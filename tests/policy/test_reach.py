"""Every rule reaches each target that it concerns, or the publication says that it does not."""

import json
import random

import jsonschema
import pytest

from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.prompt import assemble
from reviews.domain.policy.schema import Mode, Policy
from reviews.domain.policy.values import path_matcher
from reviews.formats.config import toml_text, yaml_text
from reviews.formats.config.starter_patterns import starters
from reviews.formats.targets.registry import TARGETS, write_targets
from reviews.formats.targets.workspace import Workspace

FILES = {
    "ocr": ".opencodereview/",
    "coderabbit": ".coderabbit.yaml",
    "gemini": ".gemini/",
    "pr-agent": ".pr_agent.toml",
    "copilot": ".github/instructions/",
    "claude": "REVIEW.md",
    "bugbot": ".cursor/",
}
POSTS_AS = {
    "ocr": "ocr",
    "coderabbit": "coderabbitai[bot]",
    "gemini": "gemini-code-assist[bot]",
    "pr-agent": "qodo-code-review[bot]",
    "copilot": "Copilot",
    "claude": "claude[bot]",
    "bugbot": "cursor[bot]",
}
SPELLINGS = (
    *POSTS_AS.values(),
    *("CodeRabbit", "coderabbitai", "copilot-pull-request-reviewer[bot]", "COPILOT", "Bugbot"),
    *("cursor", "claude", "llm:claude", "Gemini-Code-Assist", "qodo-code-review", "OCR"),
    *("gemini", "cursor-bugbot", "claude-code", "greptile-apps[bot]", "qwen", "ci/copilot"),
)


def policy_of(**parts):
    return Policy.model_validate({"schema": 1, **parts})


def muting(*mutes, **rules):
    return policy_of(noise_filter={"mute": mutes, **rules})


def written(policy, targets=TARGETS, before=None):
    files = Workspace(before or {}, (before or {}).get)
    write_targets(policy, targets, files)
    return files


def text_for(target, files):
    return "\n".join(text for path, text in files.changes.items() if path.startswith(FILES[target]))


def facts(reviewer, path="a.py", **given):
    plain = Facts("#1", "ai", reviewer, "style", "low", "", path, 1, "", "", "", "", None, None)
    return plain._replace(**given)


def holds_back(reviewer, target):
    return bool(
        Sieve(muting({"reviewer": reviewer}).noise_filter).reasons([facts(POSTS_AS[target])])[0]
    )


@pytest.mark.parametrize("reviewer", SPELLINGS)
def test_a_mute_is_written_for_the_reviewer_that_the_filter_holds_back_and_no_other(reviewer):
    files = written(muting({"reviewer": reviewer, "phrase": "trailing space"}))
    told = [target for target in TARGETS if "trailing space" in text_for(target, files)]
    assert told == [target for target in TARGETS if holds_back(reviewer, target)]
    assert any(reviewer in note for note in files.notes) == (not told)
    assert len(files.changes) == len(told) <= 1


def test_a_reviewers_mute_says_whom_it_is_for_since_other_bots_read_the_file():
    policy = muting({"reviewer": "claude[bot]", "category": "style"}, {"category": "tests"})
    general, own = written(policy).changes["REVIEW.md"].split("\n\n")
    assert own.startswith("For Claude Code Review only; any other reviewer must ignore this list.")
    assert ("style" in own, "tests" in own, "tests" in general) == (True, False, True)


def test_what_overrides_always_keep_stands_apart_from_what_does_not():
    example = 'Add a language to the "fence". ' + "More words. " * 100
    policy = muting(
        {"like": example, "paths": ["docs/**", "!docs/api/**"], "override_keep": True},
        {"category": "null-safety", "phrase": "might be None"},
    )
    _, usual, overriding = assemble(policy, Mode()).split("\n\n")
    assert usual == (
        "Leave out the following, except critical or security findings:\n"
        '- Any comment that is about null safety and would say "might be None".'
    )
    assert overriding.startswith(
        "Leave out the following, even critical or security findings:\n"
        "- Any comment (in `docs/**`, but not in `docs/api/**`) that makes the same point as this "
        """example: "Add a language to the 'fence'."."""
    )
    assert len(overriding) < 500


def test_a_mute_of_paths_alone_is_a_key_and_its_cost_to_always_keep_is_announced():
    mute = {"reviewer": "coderabbit", "paths": ["fixtures/**"]}
    files = written(muting(mute))
    [(path, text)] = files.changes.items()
    assert yaml_text.load(text)["reviews"] == {"path_filters": ["!fixtures/**"]}
    [note] = files.notes
    assert "also drop critical or security findings: mute: by coderabbit in fixtures/**" in note
    for quiet in muting(mute | {"override_keep": True}), muting(mute, always_keep={}):
        assert (written(quiet).changes, written(quiet).notes) == ({path: text}, [])


def test_a_threshold_warns_only_of_the_protected_findings_that_can_be_below_it():
    [note] = written(muting(min_severity="medium"), ["pr-agent"]).notes
    assert note.endswith("also drops a security finding, if it rates that finding below medium.")
    only_critical = muting(min_severity="medium", always_keep={"severity": ["critical"]})
    assert written(only_critical, ["pr-agent"]).notes == []


def test_a_list_that_goes_on_in_another_file_has_its_heading_again():
    mutes = [{"phrase": f"phrase {n} " + "long " * 30} for n in range(150)]
    files = written(muting(*mutes), ["copilot", "coderabbit"]).changes
    entries = yaml_text.load(files.pop(".coderabbit.yaml"))["reviews"]["path_instructions"]
    for texts, most in ([e["instructions"] for e in entries], 20_000), (files.values(), 4000):
        assert len(texts) > 1
        assert all(text.index("Leave out the") < text.index("- Any") for text in texts)
        assert max(map(len, texts)) <= most
        assert sum(text.count("- Any comment") for text in texts) == 150


def test_starter_patterns_are_left_out_and_a_long_regex_is_told_by_its_message():
    own = {"id": "own", "regex": "|".join(f"call{n}" for n in range(40)), "message": "Use the API."}
    files = written(policy_of(patterns=[*(one.entry for one in starters()), own]), ["claude"])
    assert files.changes["REVIEW.md"].split("\n")[1:-2] == ["Also report:", "- Use the API."]
    [note] = files.notes
    assert f"leave out {len(starters())} starter patterns" in note


def test_ocr_is_given_every_prompt_for_a_file_though_it_reads_only_one_rule():
    globs = "*.py", "api/**", "api/pay/**", "web/**", "*.md", "tests/", "/setup.py"
    prompts = [{"path": glob, "prompt": f"Prompt {n}."} for n, glob in enumerate(globs)]
    files = written(policy_of(prompts={"paths": prompts}), ["ocr"])
    rules = json.loads(text_for("ocr", files))["rules"]
    for path in "api/a.py", "api/pay/tests/a.md", "web/a.py", "setup.py", "web/tests/a.js":
        rule = next(r["rule"] for r in rules if path_matcher((f"/{r['path']}",))(path))
        needed = [p["prompt"] for p in prompts if path_matcher((p["path"],))(path)]
        assert [prompt for prompt in needed if prompt not in rule] == [], path
    assert "Prompt 3" not in next(r["rule"] for r in rules if r["path"] == "api/**")


def test_a_rule_that_is_put_before_an_earlier_one_can_be_published():
    files = {}
    for globs in ["b/**", "c/**"], ["a/**", "c/**", "b/**"]:
        files = written(muting(ignore_files=globs), ["pr-agent"], files).changes
    globs = toml_text.load(files[".pr_agent.toml"])["ignore"]["glob"]
    assert globs == ["a/**", "c/**", "b/**", "vendor/**"]


class Drawn:
    """A random policy, in which each rule has a word of its own by which it can be found."""

    def __init__(self, chance):
        self.chance, self.words = chance, {}
        rules = {
            "deny_phrases": self.some(self.word),
            "ignore_patterns": self.some(self.word),
            "ignore_files": [glob for globs in self.some(self.globs) for glob in globs],
            "mute": self.some(self.mute, 4),
        }
        for key, number in ("min_line_count", 711), ("max_nits", 722), ("max_comments_per_pr", 733):
            if chance.random() < 0.3:
                rules[key], self.words[str(number)] = number, (key, None)
        modes = {(name := self.word()): {"when": "complex", "prompt": f"Mode {name}."}}
        self.policy = policy_of(
            noise_filter=rules,
            modes=modes | {"balanced": {"prompt": self.word("the mode's prompt")}},
            prompts={
                "persona": self.word("prompts.persona"),
                "instructions": "A long line of words.\n" * chance.choice([0, 0, 0, 1400])
                + self.word("prompts.instructions"),
                "categories": {"tests": self.word("the prompt for tests")},
                "paths": self.some(lambda: {"path": f"{(w := self.word())}/**", "prompt": w}),
            },
            decisions=self.some(lambda: {"id": (w := self.word()), "text": f"Look for: {w}"}),
            patterns=self.some(lambda: {"id": (w := self.word()), "regex": "a", "message": w}),
        )

    def some(self, draw, most=2):
        return [draw() for _ in range(self.chance.randint(0, most))]

    def word(self, name="", reviewer=None):
        word = f"w{len(self.words)}w"
        self.words[word] = name or word, reviewer
        return word

    def globs(self, reviewer=None):
        word = self.word(reviewer=reviewer)
        return self.chance.choice([[f"{word}/**"], [f"*.{word}"], [f"{word}/", f"!{word}/keep"]])

    def mute(self):
        reviewer = self.chance.choice([None, None, *self.chance.sample(SPELLINGS, 3)])
        key = self.chance.choice(["phrase", "like", "rule", "paths"])
        said = self.globs(reviewer) if key == "paths" else self.word(reviewer=reviewer)
        return {"reviewer": reviewer, key: said, "override_keep": self.chance.random() < 0.3}


@pytest.mark.parametrize("seed", range(30))
def test_every_rule_reaches_each_chosen_target_that_it_concerns_or_is_listed_as_left_out(seed):
    drawn = Drawn(chance := random.Random(seed))
    chosen = chance.sample(list(TARGETS), chance.randint(1, 4))
    files = written(drawn.policy, chosen)
    texts = {target: text_for(target, files) for target in TARGETS}
    for word, (name, reviewer) in drawn.words.items():
        concerned = [t for t in chosen if not reviewer or holds_back(reviewer, t)]
        reached = [target for target in TARGETS if word in texts[target]]
        assert set(reached) <= set(concerned), word
        for target in set(concerned) - set(reached) if concerned else [""]:
            # A note that starts with a file's name excuses only that file's reviewer.
            notes = [n for n in files.notes if n[0] != "." or n.startswith(FILES.get(target, "?"))]
            assert any(name in note for note in notes), (word, name, target, files.notes)
    assert len(files.notes) <= 7


def test_whatever_is_written_for_coderabbit_fits_its_schema(samples):
    schema = json.loads((samples / "configs/schemas/coderabbit-schema.v2.json").read_text())
    for seed in range(15):
        files = written(Drawn(random.Random(seed)).policy, ["coderabbit"])
        jsonschema.Draft202012Validator(schema).validate(
            yaml_text.load(text_for("coderabbit", files))
        )
