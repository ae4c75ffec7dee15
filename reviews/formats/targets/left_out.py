"""Write the notes that say which parts of a policy do not reach the reviewers' files, and why."""

from collections.abc import Iterator, Mapping, Sequence

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import protected
from reviews.domain.policy.schema import NoiseFilter, Policy
from reviews.domain.wording import counted
from reviews.formats.targets.names import muted_target
from reviews.formats.targets.notes import listed
from reviews.formats.targets.translate import (
    EXCLUDING,
    exportable,
    is_by_path,
    is_starter,
    mutes_for,
    unexported,
)


def left_out(policy: Policy, written: Mapping[str, Policy], labels: Mapping[str, str]) -> list[str]:
    """One note for each reason. `written` has what each chosen target was given."""
    named = [(mute, muted_target(mute.reviewer)) for mute in policy.noise_filter.mute]
    unchosen = [
        f"{mute} (choose {labels[target]})"
        for mute, target in named
        if target and target not in written
    ]
    keyed = {name: own.noise_filter for name, own in written.items() if name in EXCLUDING}
    reasons: dict[str, Sequence[object]] = {
        "These mutes are not written, because you have not chosen their reviewer": unchosen,
        "These mutes apply only in the gate, ocr-web's own reviews and moderation, because "
        "ocr-web writes no config file for the reviewer that they name": [
            m for m, target in named if m.reviewer and not target
        ],
        "The reviewers' own settings cannot express these path patterns with their exceptions, "
        "so the reviewers are only asked, in a prompt, to leave the paths out": [
            glob for item in keyed.items() for glob in _with_exceptions(*item)
        ],
        "The reviewers' own settings make no exception for “Always keep”, so these rules also "
        f"drop {protected(policy.noise_filter.always_keep)} findings": [
            rule for item in keyed.items() for rule in _unprotecting(*item)
        ],
        "The reviewers' files hold only the default mode's strength and prompt, so these "
        "settings are left out": ([*_of_modes(policy)] if written else []),
    }
    notes = [f"{reason}: {listed(rules)}." for reason, rules in reasons.items() if rules]
    notes += _of_threshold(keyed, labels)
    if written and (starters := sum(map(is_starter, policy.patterns))):
        notes.append(
            f"The reviewers' files leave out {counted(starters, 'starter pattern')}, which would "
            "crowd out your own rules. `ocr-web review` and the bot still check for them."
        )
    return notes


def _with_exceptions(target: str, rules: NoiseFilter) -> list[str]:
    muted = [mute.paths for mute in mutes_for(rules, target) if is_by_path(mute)]
    return [glob for globs in (rules.ignore_files, *muted) for glob in unexported(globs)]


def _unprotecting(target: str, rules: NoiseFilter) -> Iterator[str]:
    """The mutes that become a vendor's key, and so would also drop protected findings.

    `ignore_files` is not listed, because skipping whole files is its purpose and the back-test
    counts that loss.
    """
    for mute in mutes_for(rules, target) if protected(rules.always_keep) else ():
        if is_by_path(mute) and not mute.override_keep and exportable(mute.paths):
            yield f"mute: {mute}"


def _of_threshold(keyed: Mapping[str, NoiseFilter], labels: Mapping[str, str]) -> Iterator[str]:
    """Warn that a vendor's severity threshold also drops protected findings that are below it."""
    for target, rules in keyed.items():
        keep, floor = rules.always_keep, rules.min_severity
        if target not in ("gemini", "pr-agent") or not floor or floor == "low":
            continue
        below = tuple(severity for severity in keep.severity if severity.rank < floor.rank)
        if exposed := protected(keep.model_copy(update={"severity": below})):
            yield (
                f"{labels[target]}'s threshold makes no exception for “Always keep”. So it also "
                f"drops a {exposed} finding, if it rates that finding below {floor}."
            )


def _of_modes(policy: Policy) -> Iterator[str]:
    default = named_mode(policy)
    yield from (f"mode {name}" for name, mode in policy.modes.items() if mode is not default)
    yield from (key for key in ("fail_on", "require_agreement") if getattr(default, key))
