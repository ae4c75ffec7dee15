"""Apply a policy's noise filter to findings.

The back-test, the gate, the bot and moderation all call `Sieve.reasons`, so they always agree on
what is held back.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from reviews.domain.findings.taxonomy import Severity
from reviews.domain.policy.likeness import matcher
from reviews.domain.policy.schema import Mute, NoiseFilter
from reviews.domain.policy.tone import is_actionable, is_praise
from reviews.domain.policy.values import compiled, path_matcher

# For a cap, a finding of unknown severity goes before the nits.
_ORDER = {name: n for n, name in enumerate(["critical", "high", "medium", "unknown", "low"])}
# The category, rule and reviewer that a mute names.
_Names = tuple[str | None, str, str | None]
# What people and other APIs call a bot, and its login.
_LOGINS = {
    "coderabbit": "coderabbitai",
    "copilot-pull-request-reviewer": "copilot",
    "bugbot": "cursor",
}


class Facts(NamedTuple):
    """The fields of a finding that the filter can use. They are named after `Finding`'s columns."""

    change: str
    reviewer_kind: str
    reviewer: str
    category: str
    severity: str
    rule: str
    path: str
    line_start: int | None
    message: str
    code: str
    suggestion: str
    replacement: str
    confidence: float | None
    changed_lines: int | None


_Check = tuple[Callable[[Facts], object], str]


class _Kind(NamedTuple):
    """The part of the filter's decision that is shared by similar findings, and so is cached.

    Findings are similar if they have the same reviewer, category, severity and rule. `reason` is
    set if all of them are held back.
    """

    reason: str
    mutes: Sequence[_Check] = ()
    """The mutes that must still be tested, because they depend on the path or the message."""
    is_protected: bool = False


def change_of(pull_request: int | None, commit: str, run: object) -> str:
    """Name the change that a finding is on: its pull request, else its commit, else its run.

    Limits such as `max_comments_per_pr` count the findings of each change separately.
    """
    return f"#{pull_request}" if pull_request else commit or str(run)


def in_repository(repo_id: int, facts: Facts) -> Facts:
    """Prefix a finding's change with its repository, so that two repositories' "#7" differ."""
    return facts._replace(change=f"{repo_id} {facts.change}")


def repository_of(change: str) -> str:
    """The prefix that `in_repository` gave a change, or "" if it has none."""
    return change.rpartition(" ")[0]


def is_pull_request(change: str) -> bool:
    """Whether a name from `change_of` is a pull request's, and not a commit's or a run's."""
    return "#" in change


class Sieve:
    """A noise filter, compiled so that it can be applied quickly to many findings.

    Build one from a policy's `noise_filter`, and call `reasons` to learn which findings it holds
    back, and by which rule.
    """

    def __init__(self, rules: NoiseFilter) -> None:
        self.rules = rules
        self.phrases = [(_folded(p), f"deny_phrases: {p}") for p in rules.deny_phrases]
        self.patterns = [(compiled(p), f"ignore_patterns: {p}") for p in rules.ignore_patterns]
        self._mute_check = cache(_mute_check)
        self._mutes: dict[_Names, list[tuple[int, Mute]]] = {}
        for index, mute in enumerate(rules.mute):
            names: _Names = (
                mute.category,
                mute.rule.casefold(),
                bare_reviewer(mute.reviewer) if mute.reviewer else None,
            )
            self._mutes.setdefault(names, []).append((index, mute))
        self._muted_rules = {rule for _, rule, _ in self._mutes}
        self.is_ignored = path_matcher(rules.ignore_files)
        self._by_kind = cache(self._kind_reason)
        self._checks = list(self._further_checks())

    def protects(self, finding: Facts) -> bool:
        """Whether `always_keep` protects this finding."""
        return self._is_kept(finding.severity, finding.category)

    def _is_kept(self, severity: str, category: str) -> bool:
        keep = self.rules.always_keep
        return severity in keep.severity or category in keep.category

    def reasons(self, findings: Sequence[Facts], dismissed: Container[int] = ()) -> list[str]:
        """For each finding, the name of the first rule that holds it back, or "" if it is shown.

        Pass all the findings of a change together, because the comment limits count them.
        `dismissed` has the indexes of findings that are suppressed or disputed in the source code.
        Those are never shown, so they do not count towards a limit.
        """
        reasons = list(map(self._reason, findings))
        if self.rules.max_nits is not None or self.rules.max_comments_per_pr is not None:
            changes: dict[str, list[int]] = {}
            for index, finding in enumerate(findings):
                is_capped = finding.reviewer_kind != "human" and index not in dismissed
                if is_capped and not reasons[index]:
                    changes.setdefault(finding.change, []).append(index)
            for kept in changes.values():
                self._cap(findings, kept, reasons)
        return reasons

    def _reason(self, finding: Facts) -> str:
        if finding.reviewer_kind == "human":
            return ""
        # A history has thousands of rules. All that no mute names behave alike, so they share one
        # cache entry.
        rule = finding.rule.casefold()
        rule = rule if rule in self._muted_rules else ""
        reason, mutes, is_protected = self._by_kind(
            finding.reviewer, finding.category, finding.severity, rule
        )
        if reason:
            return reason
        if self.rules.ignore_files and not is_protected and self.is_ignored(finding.path):
            return "ignore_files"
        for holds, reason in mutes:
            if holds(finding):
                return reason
        if is_protected:
            return ""
        if self.phrases:
            text = phrase_text(finding.message)
            for phrase, reason in self.phrases:
                if phrase in text:
                    return reason
        for holds, reason in self._checks:
            if holds(finding):
                return reason
        return ""

    def _kind_reason(self, reviewer: str, category: str, severity: str, rule: str) -> _Kind:
        is_protected = self._is_kept(severity, category)
        keys = product((None, category), {"", rule}, (None, bare_reviewer(reviewer)))
        mutes = [mute for _, mute in sorted(m for key in keys for m in self._mutes.get(key, ()))]
        mutes = [mute for mute in mutes if mute.override_keep or not is_protected]
        if whole := next((m for m in mutes if not (m.paths or m.phrase or m.like)), None):
            return _Kind(f"mute: {whole}")
        floor = None if is_protected else self.rules.min_severity
        if floor and severity != Severity.UNKNOWN and Severity(severity).rank < floor.rank:
            return _Kind(f"min_severity: {floor}")
        return _Kind("", [*map(self._mute_check, mutes)], is_protected)

    def _further_checks(self) -> Iterator[_Check]:
        """Yield a test and a reason for each remaining rule.

        A finding that lacks the fact passes.
        """
        rules = self.rules
        if least := rules.min_confidence:
            reason = f"min_confidence: {least}"
            yield lambda f: f.confidence is not None and f.confidence < least, reason
        if lines := rules.min_line_count:
            reason = f"min_line_count: {lines}"
            yield lambda f: f.changed_lines is not None and f.changed_lines < lines, reason
        if length := rules.max_comment_length:
            yield lambda f: len(f.message) > length, f"max_comment_length: {length}"
        for pattern, reason in self.patterns:
            yield _in_code(pattern.search), reason
        if not rules.allow_praise:
            yield lambda f: not f.replacement and is_praise(f.message), "allow_praise: false"
        if rules.require_actionable:
            reason = "require_actionable"
            yield lambda f: not (f.suggestion or f.replacement or is_actionable(f.message)), reason

    def _cap(self, findings: Sequence[Facts], kept: list[int], reasons: list[str]) -> None:
        """Apply `max_nits` and `max_comments_per_pr` to one change, by filling in `reasons`."""
        nits, most = self.rules.max_nits, self.rules.max_comments_per_pr
        if all(cap is None or len(kept) <= cap for cap in (nits, most)):
            return

        def order(index: int) -> tuple[object, ...]:
            f = findings[index]
            place = f.path, f.line_start or 0, f.message, f.reviewer, f.category, f.rule
            return _ORDER[f.severity], -(f.confidence or 0), place

        shown = shown_nits = 0
        for index in sorted(kept, key=order):
            is_nit = findings[index].severity == Severity.LOW
            if not self.protects(findings[index]):
                if is_nit and nits is not None and shown_nits >= nits:
                    reasons[index] = f"max_nits: {nits}"
                elif most is not None and shown >= most:
                    reasons[index] = f"max_comments_per_pr: {most}"
            if not reasons[index]:
                shown, shown_nits = shown + 1, shown_nits + is_nit


def bare_reviewer(reviewer: str) -> str:
    """Normalise a reviewer's name, so that "CodeRabbit" and "coderabbitai[bot]" are equal."""
    name = re.sub(r"^llm:|\[bot\]$", "", reviewer.casefold())
    return _LOGINS.get(name, name)


def _mute_check(mute: Mute) -> _Check:
    in_paths = path_matcher(mute.paths) if mute.paths else None
    phrase, is_like = _folded(mute.phrase or ""), matcher(mute.like) if mute.like else None

    def holds(finding: Facts) -> bool:
        return (
            (not in_paths or in_paths(finding.path))
            and (not phrase or phrase in phrase_text(finding.message))
            and (not is_like or is_like(finding.message))
        )

    return holds, f"mute: {mute}"


# Each mute with a phrase asks for the same message in turn.
@lru_cache(maxsize=1)
def phrase_text(message: str) -> str:
    """The message in the form in which a phrase is looked for."""
    return message.casefold().replace("\n", " ")


def _folded(phrase: str) -> str:
    return phrase.casefold().strip("\n").replace("\n", " ")


def _in_code(search: Callable[[bytes], object]) -> Callable[[Facts], object]:
    # Given text, RE2's wrapper works out character offsets that nobody needs.
    return lambda finding: finding.code and search(finding.code.encode())
