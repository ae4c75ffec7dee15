"""Work out how each comment that a filter matches would really be stopped, if at all.

This gives the back-test its "Enforced", "Only asked" and "Not reached". Start at `Routes.means`.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from reviews.domain.findings.threads import Placement
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.formats.bots.known import bot_of
from reviews.formats.targets.keys import Posted, dropping, target_of
from reviews.formats.targets.translate import mutes_for
from reviews.models import Publication, Repository, Tuning
from reviews.moderation.reach import folding, has_persons_login, undone_rules
from reviews.reviewers.roster import current_roster


class Means(StrEnum):
    """How a rule reaches a comment. `ENFORCING` lists the means that are certain to stop it."""

    KEY = "key"
    """A key in the reviewer's own settings drops it."""
    GATE = "gate"
    """It comes in a report, which our bot or the gate filters."""
    MODERATION = "moderation"
    ASKED = "asked"
    """The reviewer's files ask its model to leave it out."""
    UNREACHED = "unreached"
    """Nothing that is published reaches its reviewer."""


ENFORCING = Means.KEY, Means.GATE, Means.MODERATION


class Origin(NamedTuple):
    """How a finding arrived. The names are those of its columns, and of one annotation."""

    account: str
    placement: str
    severity_stated: str
    commit: str
    is_reported: bool


class _Reviewer(NamedTuple):
    target: str
    is_hosted: bool
    """It posts by itself, so no gate stands between it and the pull request."""


@lru_cache(maxsize=1024)
def _reviewer(account: str, name: str) -> _Reviewer:
    target = target_of(account) or target_of(name)
    is_known = bot_of(name, is_bot=name.endswith("[bot]"))
    return _Reviewer(target, bool(is_known or target not in ("", "ocr")))


def _unfolded(target: str) -> Means:
    return Means.ASKED if target else Means.UNREACHED


def _untold(target: str, rules: NoiseFilter, held: Mapping[int, tuple[Facts, str]]) -> list[int]:
    """The indexes of findings that are matched only by mutes that this target's files leave out.

    This happens, for example, when a mute names a reviewer that the team has renamed.
    """
    told = mutes_for(rules, target)
    lacking = {f"mute: {mute}" for mute in set(rules.mute).difference(told)}
    if not (doubtful := {n: facts for n, (facts, rule) in held.items() if rule in lacking}):
        return []
    reasons = Sieve(rules.model_copy(update={"mute": tuple(told)})).reasons([*doubtful.values()])
    return [index for index, reason in zip(doubtful, reasons, strict=True) if not reason]


class Routes:
    """Knows how each repository's policy reaches its reviewers: targets, the gate and moderation.

    If `targets` is given, it replaces every repository's saved targets. A repository that has never
    chosen any is assumed to publish to every reviewer that has a target.
    """

    def __init__(self, repo: Repository | None, targets: Collection[str] | None = None) -> None:
        self._is_folded, self._undone, self._targets = folding(repo), undone_rules(repo), targets
        self._roster = current_roster()
        tunings = Tuning.objects.filter(repo=repo) if repo else Tuning.objects.exclude(repo=None)
        published = Exists(Publication.objects.filter(repo=OuterRef("repo")))
        rows = tunings.values_list("repo", "targets", published) if targets is None else ()
        self._chosen = {pk: own for pk, own, is_published in rows if own or is_published}
        self.assumed: dict[str, str] = {}
        """For each reviewer, the target that was assumed so far because none was chosen."""

    def _is_written(self, repo_id: int, reviewer: str, target: str) -> bool:
        chosen = self._chosen.get(repo_id, self._targets)
        if chosen is None and target:
            self.assumed[reviewer] = target
        return bool(target) and (chosen is None or target in chosen)

    def means(
        self,
        repo_id: int,
        rules: NoiseFilter,
        findings: Sequence[Facts],
        origins: Sequence[Origin],
        held_by: Sequence[str],
    ) -> list[str]:
        """The `Means` for each finding. `held_by` has the rule that matches each.

        A finding that the filter shows gets "", unless a reviewer's own key drops it anyway.
        """

        @cache
        def route(name: str, account: str, placement: str, is_reported: bool) -> tuple[str, Means]:
            """The target whose keys apply, and what happens where they do not drop it."""
            target, is_hosted = _reviewer(account, name)
            # alibaba ocr posts its own comments, whatever is done with its report.
            if is_reported and not is_hosted and (not target or placement == Placement.REPORT):
                return "", Means.GATE
            target = target if self._is_written(repo_id, name, target) else ""
            is_folded = self._is_folded(repo_id, name, placement) and not has_persons_login(
                self._roster, account, name
            )
            return target, Means.MODERATION if is_folded else _unfolded(target)

        result, by_target = list[str](), defaultdict[str, list[int]](list)
        for index, (facts, origin, rule) in enumerate(zip(findings, origins, held_by, strict=True)):
            target, means = route(
                facts.reviewer, origin.account, origin.placement, origin.is_reported
            )
            if means == Means.MODERATION and (repo_id, rule) in self._undone:
                means = _unfolded(target)
            result.append(rule and means)
            if target:
                by_target[target].append(index)
        for target, indexes in by_target.items():
            asked = [n for n in indexes if result[n] == Means.ASKED]
            for index in _untold(target, rules, {n: (findings[n], held_by[n]) for n in asked}):
                result[index] = Means.UNREACHED
            posted = []
            for index in indexes:
                origin = origins[index]
                posted.append(
                    Posted(findings[index], origin.placement, origin.severity_stated, origin.commit)
                )
            for index, is_dropped in zip(indexes, dropping(target, rules)(posted), strict=True):
                if is_dropped:
                    result[index] = Means.KEY
        return result
