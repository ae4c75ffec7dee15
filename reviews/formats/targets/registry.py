"""The reviewers whose config files can be written, and which settings each enforces."""

from collections.abc import Collection
from typing import Protocol

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import EMPTY, NoiseFilter, Policy
from reviews.formats.targets import bugbot, claude, coderabbit, copilot, gemini, ocr, pr_agent
from reviews.formats.targets.conflicts import conflicts
from reviews.formats.targets.left_out import left_out
from reviews.formats.targets.notes import grouped
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.remainder import remainder


class Target(Protocol):
    """What each vendor's module provides."""

    @property
    def LABEL(self) -> str: ...
    @property
    def ENFORCED(self) -> tuple[str, ...]:
        """The settings that it has a key for."""

    def write(self, policy: Policy, files: Workspace) -> None: ...


TARGETS: dict[str, Target] = {
    "ocr": ocr,
    "coderabbit": coderabbit,
    "gemini": gemini,
    "pr-agent": pr_agent,
    "copilot": copilot,
    "claude": claude,
    "bugbot": bugbot,
}

EDITION = 2
"""Raise it when the same policy is written differently, so that drift is measured again."""

_ONLY_OURS = "when, paths, branches", "fail_on", "require_agreement", "reviewers"
SETTINGS = (
    *NoiseFilter.model_fields,
    *("mute by reviewer", "mute by paths alone", "modes", *_ONLY_OURS),
    *("prompts", "patterns", "decisions"),
)
# Settings that are only partly enforced: for each review, or for one command's findings.
_IN_PART = {
    gemini.LABEL: ("max_comments_per_pr",),
    pr_agent.LABEL: ("min_severity",),
}


def support(target: Target, setting: str) -> str:
    """How far a target obeys a setting, for the table on the Publish page."""
    if setting in _IN_PART.get(target.LABEL, ()):
        return "partly_enforced"
    if setting in target.ENFORCED:
        return "enforced"
    return "unsupported" if setting in _ONLY_OURS else "prompt_only"


def checked_targets(names: Collection[str]) -> list[str]:
    if unknown := set(names) - TARGETS.keys():
        raise UserError(f"There is no target {min(unknown)!r}. Known: {', '.join(TARGETS)}.")
    return [name for name in TARGETS if name in names]


def write_targets(policy: Policy, chosen: Collection[str], files: Workspace) -> None:
    """Write the policy into each chosen target's files, and remove it from the other targets'."""
    written = {name: remainder(policy, name, files) for name in TARGETS if name in chosen}
    for name, own in written.items():
        files.notes += conflicts(name, own, files)
    for name, target in TARGETS.items():
        try:
            target.write(written.get(name, EMPTY), files)
        except UserError:
            if name in chosen:
                raise
    files.notes += left_out(policy, written, {name: one.LABEL for name, one in TARGETS.items()})
    files.notes = grouped(files.notes)
