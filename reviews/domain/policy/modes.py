"""Choose the mode in which a change is reviewed."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import Data, Mode, Policy
from reviews.domain.policy.values import covers

STARTERS: Data = {
    "quick": {"strength": "light"},
    "balanced": {"strength": "standard"},
    "deep": {"strength": "deep", "when": "complex", "min_changed_lines": 200},
}


def known_modes(policy: Policy) -> dict[str, Mode]:
    """The policy's modes, plus `quick`, `balanced` and `deep` if it does not define them."""
    return {name: Mode.model_construct(**mode) for name, mode in STARTERS.items()} | policy.modes


def named_mode(policy: Policy, name: str = "") -> Mode:
    name = name or policy.default_mode or "balanced"
    if name not in (known := known_modes(policy)):
        raise UserError(f"There is no mode {name!r}. Known: {', '.join(known)}.")
    return known[name]


def choose_mode(policy: Policy, paths: Sequence[str], branch: str, changed_lines: int) -> str:
    """The name of the first mode whose conditions the change meets, or of the default mode.

    A mode with no conditions is skipped. It is used only when someone asks for it by name.
    """
    for name, mode in policy.modes.items():
        if (
            (mode.when or mode.paths or mode.branches)
            and mode.when != "never"
            and (mode.when != "complex" or changed_lines >= mode.min_changed_lines)
            and any(covers(mode.paths, path) for path in paths)
            and any(fnmatchcase(branch, pattern) for pattern in mode.branches or ["*"])
        ):
            return name
    return policy.default_mode or "balanced"
