"""Find the rules that reviews keep asking for.

Comments make one point if they ask for the same common practice, tell the author to use or avoid
the same name, or are worded almost alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from knowledge.queries.guide.history import wording
from knowledge.queries.guide.history.practices import PLATITUDES, Practice, practices_in
from knowledge.search.grouping import Recent, rarest
from reviews.domain.findings.prose import joined, plain_text, sentences_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.terms import terms_in
from reviews.domain.outcomes.verdicts import REJECTED, Outcome
from reviews.models import Finding

# A bot makes its point in its title, and goes on to describe the code.
SENTENCES_READ = {ReviewerKind.HUMAN: 4, ReviewerKind.AI: 1}
# Two sentences are worded alike if they share this much of their terms.
ALIKE = 0.6
# A practice to which the team adds nothing must be this common, and only so many are given.
BARE_CHANGES, PLATITUDE_CHANGES, MOST_BARE = 3, 5, 2


class Said(NamedTuple):
    """One sentence of a review comment."""

    finding: Finding
    sentence: str
    reason: str
    """The next sentence, if it says why."""

    @property
    def text(self) -> str:
        return joined([self.sentence, self.reason])


@dataclass(frozen=True)
class Rule:
    """Something that reviews have asked for in several changes."""

    key: str
    title: str
    findings: list[Finding]
    """Those that asked for it and were not refused, in the order given."""
    quoted: Said | None
    names: list[str]
    """The code names that its comments mention in more than one pull request."""

    @property
    def is_bare(self) -> bool:
        """Whether it is only a common practice's title, with no words or names from this team."""
        return not (self.quoted or self.names)


def changes_in(findings: Iterable[Finding]) -> int:
    return len({finding.change for finding in findings} - {""})


def rules_in(findings: Sequence[Finding]) -> list[Rule]:
    """Find the recurring rules, people's before bots'.

    A rule that has mostly the same findings as a better rule is dropped.
    """
    said = [one for finding in findings for one in _said_in(finding)]
    candidates = filter(None, [*_by_choice(said), *_by_practice(said), *_by_wording(said)])
    rules: list[Rule] = []
    taken: set[Finding] = set()
    bare = 0
    for rule in sorted(candidates, key=_rank):
        is_repeat = 2 * len(taken.intersection(rule.findings)) > len(rule.findings)
        least = PLATITUDE_CHANGES if rule.key in PLATITUDES else BARE_CHANGES
        is_filler = rule.is_bare and (bare == MOST_BARE or changes_in(rule.findings) < least)
        if not (is_repeat or is_filler):
            rules.append(rule)
            taken.update(rule.findings)
            bare += rule.is_bare
    return rules


def _rank(rule: Rule) -> tuple[bool, bool, int, int, str]:
    by_people = changes_in(filter(_is_by_a_person, rule.findings))
    return not by_people, rule.is_bare, -by_people, -changes_in(rule.findings), rule.key


def _is_by_a_person(finding: Finding) -> bool:
    return finding.reviewer_kind == ReviewerKind.HUMAN


def _said_in(finding: Finding) -> Iterator[Said]:
    """Yield a finding's first sentences. Linters are skipped, as they tell newcomers themselves."""
    most = SENTENCES_READ.get(ReviewerKind(finding.reviewer_kind), 0)
    sentences = list(islice(sentences_of(finding.message), most + 1))
    for sentence, following in zip_longest(sentences[:most], sentences[1:], fillvalue=""):
        if sentence and not wording.is_lint(sentence):
            reason = following if wording.explains(following) else ""
            yield Said(finding, wording.tidied(sentence), reason)


def _by_practice(said: Sequence[Said]) -> Iterator[Rule | None]:
    groups: dict[str, tuple[Practice, list[Said]]] = {}
    for one in said:
        for practice in practices_in(one.sentence):
            groups.setdefault(practice.key, (practice, []))[1].append(one)
    return (_rule(key, group, _(practice.title)) for key, (practice, group) in groups.items())


def _by_choice(said: Sequence[Said]) -> Iterator[Rule | None]:
    """Group sentences that say to use, or to avoid, the same name."""
    groups = defaultdict(list)
    for one in said:
        if wording.prescribes(one.sentence):
            for choice in wording.choices_in(one.sentence):
                groups[choice].append(one)
    return (_rule(choice, group) for choice, group in groups.items())


def _by_wording(said: Sequence[Said]) -> Iterator[Rule | None]:
    """Group sentences that are worded alike. Comparing only with a group's first prevents drift."""
    asked = [one for one in reversed(said) if wording.prescribes(one.sentence)]
    terms = [terms_in(one.sentence) for one in asked]
    groups: dict[int, list[Said]] = defaultdict(list)
    recent = Recent()
    for number, keys in enumerate(rarest([sorted(some) for some in terms])):
        alike = (
            other
            for other in recent.sharing(keys)
            if len(terms[number] & terms[other]) >= ALIKE * len(terms[number] | terms[other])
            if wording.is_negative(asked[number].sentence)
            == wording.is_negative(asked[other].sentence)
        )
        if (first := next(alike, number)) == number:
            recent.add(number, keys)
        groups[first].append(asked[number])
    return (_rule(f"as:{group[0].finding.id}", group[::-1]) for group in groups.values())


def _rule(key: str, group: Sequence[Said], title: str = "") -> Rule | None:
    """Turn a group into a rule, if enough findings back it. Without `title`, a sentence is used."""
    kept = [one for one in group if one.finding.outcome not in REJECTED]
    findings = list(dict.fromkeys(one.finding for one in kept))
    refused = {one.finding for one in group}.difference(findings)
    if changes_in(findings) < 2 or len(refused) >= len(findings):
        return None
    backed = [
        one
        for one in kept
        if _is_by_a_person(one.finding) or one.finding.outcome == Outcome.ACCEPTED
    ]
    if not backed or _is_noise(findings):
        return None
    if title:
        quotable = [one for one in backed if wording.is_quotable(one.sentence, one.text)]
    else:
        quotable = [one for one in kept if wording.is_rule(one.sentence)]
    quoted = max(quotable, key=_worth_quoting, default=None)
    title = title or (quoted.sentence if quoted else "")
    return Rule(key, title, findings, quoted, _names(findings)) if title else None


def _is_noise(findings: Sequence[Finding]) -> bool:
    """Say whether people ignored bots on this point more often than they accepted or raised it."""
    outcomes = Counter(
        Outcome.ACCEPTED if _is_by_a_person(finding) else finding.outcome for finding in findings
    )
    return outcomes[Outcome.IGNORED] > outcomes[Outcome.ACCEPTED]


def _worth_quoting(said: Said) -> tuple[bool, int, bool]:
    is_accepted = said.finding.outcome == Outcome.ACCEPTED
    return _is_by_a_person(said.finding), wording.merit_of(said.text), is_accepted


def _names(findings: Sequence[Finding]) -> list[str]:
    """List the code names that people, not bots, mention in several changes."""
    named = {
        (name, finding.change)
        for finding in filter(_is_by_a_person, findings)
        for name in wording.names_in(plain_text(finding.message))
    }
    counts = Counter(name for name, _change in sorted(named))
    return [name for name, count in counts.most_common() if count > 1]
