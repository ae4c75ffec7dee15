"""Put a policy into words for a model."""

from collections.abc import Iterator, Sequence

from reviews.domain.policy.schema import Mode, NoiseFilter, Policy
from reviews.domain.policy.values import covers

_STRENGTHS = {
    "light": "Review quickly, and report only clear defects and security problems.",
    "standard": "Report defects, security and performance problems, and code that will be hard "
    "to maintain.",
    "deep": "Review in depth: edge cases, failure paths, concurrency, security and design.",
}


def assemble(policy: Policy, mode: Mode, paths: Sequence[str] | None = None) -> str:
    """Given `paths`, what concerns only other files is left out. An empty list leaves out just
    the prompts for paths, for a reviewer that takes those separately."""

    def applies(globs: Sequence[str]) -> bool:
        return not paths or any(covers(globs, path) for path in paths)

    def decided(is_looked_for: bool) -> list[str]:
        return [
            f"{decision.wording}{_within(decision.paths)}"
            for decision in policy.decisions
            if decision.is_looked_for == is_looked_for and applies(decision.paths)
        ]

    prompts = policy.prompts
    by_path = [p for p in prompts.paths if paths != [] and applies([p.path])]
    sections = {
        "By category": [f"{name}: {text}" for name, text in prompts.categories.items() if text],
        "By path": [f"`{entry.path}`: {entry.prompt.strip()}" for entry in by_path],
        "Always report": [
            f"Code that matches `{p.regex}`{_within(p.paths)}: {p.message or p.id} {p.fix}".strip()
            for p in policy.patterns
            if applies(p.paths)
        ],
        "Look for these problems, which the team has agreed are real": decided(is_looked_for=True),
        "Settled; do not raise again": decided(is_looked_for=False),
        "Leave out": list(_left_out(policy.noise_filter)),
    }
    parts = [prompts.persona, _STRENGTHS[mode.strength], mode.prompt, prompts.instructions]
    for title, items in sections.items():
        bullets = "\n".join("- " + item.replace("\n", "\n  ") for item in items)
        parts.append(bullets and f"{title}:\n{bullets}")
    keep = policy.noise_filter.always_keep
    if sections["Leave out"] and (kept := [*keep.severity, *keep.category]):
        parts.append(f"Even so, always report {' and '.join(kept)} findings.")
    return "\n\n".join(filter(None, parts))


def _within(globs: Sequence[str]) -> str:
    return f" (in {_quoted(globs)})" if globs else ""


def _quoted(items: Sequence[str]) -> str:
    return ", ".join(f"`{item}`" for item in items)


def _left_out(rules: NoiseFilter) -> Iterator[str]:
    # A model does not know which reviewer it is, and would take another's mute for its own.
    yield from (f"Comments of this kind: {mute}." for mute in rules.mute if not mute.reviewer)
    for value, words in (
        (_quoted(rules.ignore_files), "Files that match {}."),
        (_quoted(rules.ignore_patterns), "Code that matches {}."),
        (_quoted(rules.deny_phrases), "Comments that would say {}."),
        (rules.min_severity, "Findings below {} severity."),
        (rules.min_confidence, "Findings in which your confidence is under {:.0%}."),
        (rules.min_line_count, "Any comment on a change of fewer than {} lines."),
        (rules.max_comment_length, "Comments longer than {} characters."),
        (rules.require_actionable, "Comments that name no change to make."),
        (not rules.allow_praise, "Praise."),
    ):
        if value:
            yield words.format(value)
    if rules.max_nits is not None:
        yield f"All but {rules.max_nits} nits."
    if rules.max_comments_per_pr is not None:
        yield f"All but the {rules.max_comments_per_pr} most severe comments."
