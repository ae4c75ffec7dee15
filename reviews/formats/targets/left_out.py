"""Write the notes that say which parts of a policy do not reach the reviewers' files, and why."""

from collections.abc import Iterator, Mapping, Sequence

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import protected
from reviews.domain.policy.schema import AlwaysKeep, NoiseFilter, Policy
from reviews.domain.translation import gettext as _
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
        _("%(mute)s (choose %(reviewer)s)") % {"mute": mute, "reviewer": labels[target]}
        for mute, target in named
        if target and target not in written
    ]
    keyed = {name: own.noise_filter for name, own in written.items() if name in EXCLUDING}
    reasons: dict[str, Sequence[object]] = {
        _("These mutes are not written, because you have not chosen their reviewer: %s."): unchosen,
        _(
            "These mutes apply only in the gate, ocr-web's own reviews and moderation, "
            "because ocr-web writes no config file for the reviewer that they name: %s."
        ): [mute for mute, target in named if mute.reviewer and not target],
        _(
            "The reviewers' own settings cannot express these path patterns with their "
            "exceptions, so the reviewers are only asked, in a prompt, to leave the paths "
            "out: %s."
        ): [glob for item in keyed.items() for glob in _with_exceptions(*item)],
    }
    notes = [reason % listed(names) for reason, names in reasons.items() if names]
    if rules := [rule for item in keyed.items() for rule in _unprotecting(*item)]:
        said = _(
            "The reviewers' own settings make no exception for “Always keep”, so these rules "
            "also drop %(kinds)s findings: %(rules)s."
        )
        kinds = _kinds_in(policy.noise_filter.always_keep)
        notes.append(said % {"kinds": kinds, "rules": listed(rules)})
    if written and (settings := [*_of_modes(policy)]):
        said = _(
            "The reviewers' files hold only the default mode's strength and prompt, so these "
            "settings are left out: %s."
        )
        notes.append(said % listed(settings))
    notes += _of_threshold(keyed, labels)
    if written and (starters := sum(map(is_starter, policy.patterns))):
        said = _(
            "The reviewers' files leave out %(patterns)s, which would crowd out your own "
            "rules. `ocr-web review` and the bot still check for them."
        )
        count = (
            _("1 starter pattern") if starters == 1 else _("%s starter patterns") % f"{starters:,}"
        )
        notes.append(said % {"patterns": count})
    return notes


def _kinds_in(keep: AlwaysKeep) -> str:
    """Name what `keep` protects, such as "critical or security", in the reader's language."""
    return _(" or ").join(_(str(kind)) for kind in (*keep.severity, *keep.category))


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
        if exposed := _kinds_in(keep.model_copy(update={"severity": below})):
            said = _(
                "%(reviewer)s's threshold makes no exception for “Always keep”. So it also drops "
                "a %(kinds)s finding, if it rates that finding below %(floor)s."
            )
            yield said % {"reviewer": labels[target], "kinds": exposed, "floor": _(str(floor))}


def _of_modes(policy: Policy) -> Iterator[str]:
    default = named_mode(policy)
    yield from (_("mode %s") % name for name, mode in policy.modes.items() if mode is not default)
    yield from (key for key in ("fail_on", "require_agreement") if getattr(default, key))
