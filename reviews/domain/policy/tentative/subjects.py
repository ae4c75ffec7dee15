"""List the rules that a tentative suggestion may propose.

With little history, many rules look good by chance. So this lists only rules that a maintainer
could plausibly want, such as muting style comments or generated files.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

from reviews.domain.findings.taxonomy import Category
from reviews.domain.policy.candidates import globs_of
from reviews.domain.policy.noise import Facts, Sieve, bare_reviewer
from reviews.domain.policy.schema import AlwaysKeep, Data, Mute, NoiseFilter
from reviews.domain.policy.tentative.recurring import Openings

# The other categories report defects, so muting one would hide the next real bug.
MUTABLE = frozenset(
    {
        Category.STYLE,
        Category.DOCUMENTATION,
        Category.MAINTAINABILITY,
        Category.TESTS,
        Category.PERFORMANCE,
    }
)
RESTRAINT = {
    Category.STYLE: "the code breaks a written convention that no formatter enforces",
    Category.DOCUMENTATION: "the text is wrong, or would mislead its reader",
    Category.MAINTAINABILITY: "you can name the mistake that the code invites",
    Category.TESTS: "changed behaviour has no test, or a test cannot fail",
    Category.PERFORMANCE: "you can name a realistic input that makes the code slow",
    Category.BUG: "you can name the input and the wrong result",
    Category.NULL_SAFETY: "you can show where the missing value comes from",
    Category.ERROR_HANDLING: "you can name the failure, and no caller handles it",
    Category.CONCURRENCY: "you can name the two things that run at the same time",
}
THRESHOLDS: tuple[Data, ...] = {"min_severity": "medium"}, {"allow_praise": False}

_NOT_SOURCE = re.compile(
    r"(?:^|/)(?:docs?|documentation|examples?|samples?|generated|gen|vendor|third_party|dist"
    r"|fixtures|testdata|__snapshots__|snapshots|migrations|locales?|archive|plans|notes)/\*\*$"
    r"|\.(?:md|mdx|rst|txt|lock|snap|svg|csv|po|log|ipynb|min\.js|pb\.go|g\.dart)$"
)
_TESTS = re.compile(r"(?:^|/)(?:tests?|__tests__|spec|e2e)/\*\*$|\.(?:test|spec)\.\w{1,4}$")


class Subject(NamedTuple):
    """One possible rule, with the findings that it matches."""

    family: str
    """The kind of rule. The more rules a family has, the more evidence each one needs."""
    fields: Data
    """The fields of the mute. For a threshold, the keys of the noise filter."""
    found: Set[int]
    """The indexes of the findings that the rule matches, protected or not."""
    parts: Sequence[Set[int]] = ()
    """`found` split by reviewer, if the rule covers several."""

    @property
    def is_one_comment(self) -> bool:
        return self.family in ("like", "phrase", "rule")


def subjects(findings: Sequence[Facts], muted: Iterable[Mute]) -> Iterator[Subject]:
    """Yield every possible rule, the simplest first.

    `muted` has the mutes that are in the policy or proven. They are listed again, as the family
    "blunted", in case `always_keep` stops them from working.
    """
    reviewers = _by_reviewer(findings)

    def for_each_reviewer(family: str, fields: Data, found: Set[int]) -> Iterator[Subject]:
        parts = {name: own for name, all in reviewers.items() if (own := all & found)}
        for name, own in parts.items():
            yield Subject(family, fields | {"reviewer": name}, own)
        if len(parts) > 1:
            yield Subject(family, fields, found, () if family == "prompt" else [*parts.values()])

    for mute in muted:
        if not mute.override_keep:
            fields = mute.model_dump(mode="json", exclude_defaults=True)
            yield Subject("blunted", fields, named_by({"mute": [mute]}, findings))
    for rules in THRESHOLDS:
        yield Subject("threshold", rules, named_by(rules, findings))
    for (family, *key), found in _grouped(findings).items():
        fields = {name: [value] if name == "paths" else value for name, value in key}
        if family == "rule" or len(fields) > 1:
            yield Subject(family, fields, found)
        else:
            yield from for_each_reviewer(family, fields, found)
    openings = Openings([finding.message for finding in findings])
    for example, found in openings.comments():
        yield from for_each_reviewer("like", {"like": example}, found)
    for phrase, found in openings.phrases():
        if sum(findings[index].category in MUTABLE for index in found) > len(found) / 2:
            yield from for_each_reviewer("phrase", {"phrase": phrase}, found)
    if len(reviewers) > 1:
        yield from (Subject("reviewer", {"reviewer": name}, own) for name, own in reviewers.items())


def named_by(rules: Data, findings: Sequence[Facts]) -> set[int]:
    """What these keys of a noise filter would hold back if nothing were protected."""
    reasons = Sieve(NoiseFilter(**rules, always_keep=AlwaysKeep())).reasons(findings)
    return {index for index, reason in enumerate(reasons) if reason}


def _by_reviewer(findings: Sequence[Facts]) -> dict[str, set[int]]:
    """Group the findings by reviewer. A bot with several logins goes under its most common one."""
    logins = Counter(finding.reviewer for finding in findings if finding.reviewer)
    usual = {bare_reviewer(login): login for login, _ in reversed(logins.most_common())}
    names = {login: usual[bare_reviewer(login)] for login in logins}
    groups = defaultdict(set)
    for index, finding in enumerate(findings):
        if finding.reviewer:
            groups[names[finding.reviewer]].add(index)
    return groups


def _grouped(findings: Sequence[Facts]) -> dict[tuple[Any, ...], set[int]]:
    groups = defaultdict(set)
    for index, finding in enumerate(findings):
        category, globs = ("category", finding.category), globs_of(finding.path)
        keys: list[tuple[Any, ...]] = [("rule", ("rule", finding.rule))] if finding.rule else []
        keys += [("prompt", category)] if finding.category in RESTRAINT else []
        keys += [("paths", ("paths", glob)) for glob in globs if _NOT_SOURCE.search(glob)]
        if finding.category in MUTABLE:
            keys.append(("category", category))
            keys += [("paths", category, ("paths", glob)) for glob in globs if _TESTS.search(glob)]
        for key in keys:
            groups[key].add(index)
    return dict(sorted(groups.items(), key=lambda group: (len(group[0]), group[0])))
