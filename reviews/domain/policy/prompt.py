"""Turn a policy into instructions for a reviewer's model.

This text is sent to models and published into repositories. If you change its wording, raise
`formats.targets.registry.EDITION`.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reviews.domain.findings.taxonomy import Category, Severity
from reviews.domain.policy.likeness import opening_of
from reviews.domain.policy.noise import bare_reviewer
from reviews.domain.policy.schema import AlwaysKeep, Mode, Mute, NoiseFilter, Pattern, Policy
from reviews.domain.policy.values import covers
from reviews.domain.quoting import inert, shortened

MAX_EXAMPLE_CHARS = 300
# A model makes little of a longer regex, and the pattern's message says what it finds.
MAX_REGEX_CHARS = 80
STRENGTH = "strength"

_STRENGTHS = {
    "light": "Review quickly, and report only clear defects and security problems.",
    "standard": "Report defects, security and performance problems, and code that will be hard "
    "to maintain.",
    "deep": "Review in depth: edge cases, failure paths, concurrency, security and design.",
}
_TOPICS = {
    Category.BUG: "bugs",
    Category.STYLE: "style, such as formatting and naming",
    Category.OTHER: "matters that fit no usual category",
}


class Line(NamedTuple):
    """One thing that a policy tells a model."""

    name: str
    """What people call the setting that it comes from."""
    text: str
    heading: str = ""
    """Where there is one, the text is an item of its list, and means nothing without it."""


def assemble(
    policy: Policy, mode: Mode, paths: Sequence[str] | None = None, reviewer: str = ""
) -> str:
    """The whole prompt for one of ocr-web's own reviewers.

    If `paths` lists the changed files, instructions for other files are left out. An empty list
    leaves out only the path prompts, for a reviewer that takes those separately. A mute that names
    a reviewer is included only for that `reviewer`.
    """
    rules, own = policy.noise_filter, reviewer and bare_reviewer(reviewer)
    mutes = tuple(m for m in rules.mute if not m.reviewer or bare_reviewer(m.reviewer) == own)
    told = policy.model_copy(update={"noise_filter": rules.model_copy(update={"mute": mutes})})
    return worded(lines_of(told, mode, paths))


def lines_of(
    policy: Policy, mode: Mode, paths: Sequence[str] | None = None, addressee: str = ""
) -> list[Line]:
    """The policy's instructions, the most important first, since some reviewers stop reading.

    The caller must already have removed the mutes for other reviewers. Pass `addressee` for a file
    that several reviewers read: mutes that name a reviewer then go under a heading that says whom
    they are for.
    """

    def applies(globs: Sequence[str]) -> bool:
        return not paths or any(covers(globs, path) for path in paths)

    def decided(heading: str, is_looked_for: bool) -> Iterator[Line]:
        for one in policy.decisions:
            if one.is_looked_for == is_looked_for and applies(one.paths):
                yield _item(f"decision {one.id}", one.wording + _within(one.paths), heading)

    prompts, rules = policy.prompts, policy.noise_filter
    mutes = [mute for mute in rules.mute if applies(mute.paths)]
    lines = (
        Line("prompts.persona", prompts.persona),
        Line(STRENGTH, _STRENGTHS[mode.strength]),
        *_left_out(rules, mutes, addressee),
        *decided("Settled; do not raise again:", is_looked_for=False),
        Line("the mode's prompt", mode.prompt),
        Line("prompts.instructions", prompts.instructions),
        *decided("Look for these problems, which the team has agreed are real:", True),
        *(
            _item(f"the prompt for {name}", f"{name}: {text}", "By category:")
            for name, text in prompts.categories.items()
            if text
        ),
        *(
            path_line(entry.path, entry.prompt)
            for entry in prompts.paths
            if paths != [] and applies([entry.path])
        ),
        *(_pattern_line(pattern) for pattern in policy.patterns if applies(pattern.paths)),
    )
    return [line for line in lines if line.text]


def worded(lines: Iterable[Line]) -> str:
    """Join lines into one text, with each heading above its lines."""
    parts: list[str] = []
    for heading, some in groupby(lines, lambda line: line.heading):
        texts = [line.text for line in some]
        parts += ["\n".join([heading, *texts])] if heading else texts
    return "\n\n".join(parts)


def path_line(glob: str, prompt: str) -> Line:
    return _item(f"the prompt for {glob}", f"`{glob}`: {prompt.strip()}", "By path:")


def protected(keep: AlwaysKeep) -> str:
    """Describe what `always_keep` protects, such as "critical or security". Empty for nothing."""
    return " or ".join([*keep.severity, *keep.category])


def _item(name: str, text: str, heading: str) -> Line:
    return Line(name, "- " + text.replace("\n", "\n  "), heading)


def _pattern_line(pattern: Pattern) -> Line:
    is_shown = not pattern.message or len(pattern.regex) <= MAX_REGEX_CHARS
    code = f"Code that matches `{pattern.regex}`: " * is_shown
    text = f"{code}{pattern.message or pattern.id} {pattern.fix}".strip() + _within(pattern.paths)
    return _item(f"pattern {pattern.id}", text, "Also report:")


def _left_out(rules: NoiseFilter, mutes: Sequence[Mute], addressee: str) -> list[Line]:
    """The instructions about what not to report.

    Each list's heading states its exception, so that no later sentence has to contradict the list.
    """
    kept = protected(rules.always_keep)

    def heading(is_addressed: bool = False, overrides: bool = False) -> str:
        who = f"For {addressee} only; any other reviewer must ignore this list. " * is_addressed
        but = f", even {kept} findings" if overrides else f", except {kept} findings"
        return f"{who}Leave out the following{but if kept else ''}:"

    lines = [_item(name, text, heading()) for name, text in _rules(rules)]
    for mute in mutes:
        under = heading(bool(addressee and mute.reviewer), mute.override_keep)
        lines.append(_item(f"mute: {mute}", _muted(mute), under))
    return sorted(lines, key=lambda line: line.heading, reverse=True)


def _muted(mute: Mute) -> str:
    topic = mute.category and _TOPICS.get(mute.category, mute.category.replace("-", " "))
    # The filter reads only this much of it. It is a bot's text, which anyone could have steered.
    example = shortened(inert(opening_of(mute.like or "")), MAX_EXAMPLE_CHARS)
    traits = (
        topic and f"is about {topic}",
        mute.rule and f"comes from the rule or check {_said(mute.rule)}",
        mute.phrase and f"would say {_said(mute.phrase)}",
        mute.like and f"makes the same point as this example: {_said(example)}",
    )
    that = " and ".join(filter(None, traits))
    return f"Any comment{_within(mute.paths)}{that and f' that {that}'}."


def _rules(rules: NoiseFilter) -> Iterator[tuple[str, str]]:
    if any(glob[0] not in "!#" for glob in rules.ignore_files):
        yield "ignore_files", f"Any comment{_within(rules.ignore_files)}."
    for phrase in rules.deny_phrases:
        yield f"deny_phrases: {phrase}", f"Any comment that would say {_said(phrase)}."
    for regex in rules.ignore_patterns:
        yield f"ignore_patterns: {regex}", f"Any comment on code that matches `{regex}`."
    for name, words in (
        ("min_severity", "Findings below {} severity."),
        ("min_confidence", "Findings in which your confidence is under {:.0%}."),
        ("min_line_count", "Any comment on a change of fewer than {} lines."),
        ("max_comment_length", "Comments longer than {} characters."),
        ("require_actionable", "Comments that name no change to make."),
    ):
        if (value := getattr(rules, name)) and value != Severity.LOW:
            yield name, words.format(value)
    if not rules.allow_praise:
        yield "allow_praise", "Praise."
    if (nits := rules.max_nits) is not None:
        yield "max_nits", f"Nits beyond the first {nits}." if nits else "Nits."
    if (most := rules.max_comments_per_pr) is not None:
        beyond = f"Comments beyond the {most} most severe on a pull request."
        yield "max_comments_per_pr", beyond if most else "Any comment."


def _within(globs: Sequence[str]) -> str:
    named = ", ".join(f"`{glob}`" for glob in globs if glob[0] not in "!#")
    excepted = ", ".join(f"`{glob[1:]}`" for glob in globs if glob[0] == "!")
    return f" (in {named or 'no file'}{excepted and f', but not in {excepted}'})" if globs else ""


def _said(text: str) -> str:
    """Quote a text on one line, because it may come from a comment that anyone could write."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
