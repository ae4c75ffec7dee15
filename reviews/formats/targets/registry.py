"""The reviewers whose files can be written, and how far each obeys a setting."""

from collections.abc import Collection
from typing import Protocol

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import EMPTY, NoiseFilter, Policy
from reviews.formats.targets import bugbot, claude, coderabbit, copilot, gemini, ocr, pr_agent
from reviews.formats.targets.translate import exportable
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.remainder import remainder


class Target(Protocol):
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

_ONLY_OURS = (
    *("mute by reviewer", "when, paths, branches"),
    *("fail_on", "require_agreement", "reviewers"),
)
SETTINGS = (*NoiseFilter.model_fields, "modes", *_ONLY_OURS, "prompts", "patterns", "decisions")


def support(target: Target, setting: str) -> str:
    if setting in target.ENFORCED:
        return "enforced"
    return "unsupported" if setting in _ONLY_OURS else "prompt_only"


def checked_targets(names: Collection[str]) -> list[str]:
    if unknown := set(names) - TARGETS.keys():
        raise UserError(f"There is no target {min(unknown)!r}. Known: {', '.join(TARGETS)}.")
    return [name for name in TARGETS if name in names]


def _narrowed(policy: Policy, target: str, files: Workspace) -> Policy:
    """What is left for a target's files to say. Where that is nothing, nothing is written."""
    return remainder(policy, target, files)


def write_targets(policy: Policy, chosen: Collection[str], files: Workspace) -> None:
    """A target that is not chosen removes what it wrote before."""
    for name, target in TARGETS.items():
        try:
            target.write(_narrowed(policy, name, files) if name in chosen else EMPTY, files)
        except UserError:
            if name in chosen:
                raise
    globs = policy.noise_filter.ignore_files
    exported = set(exportable(globs))
    left = [glob for glob in globs if glob[0] != "!" and glob not in exported]
    if left and any("ignore_files" in TARGETS[name].ENFORCED for name in chosen):
        files.notes.append(f"These have exceptions, so only the gate enforces them: {left}.")
