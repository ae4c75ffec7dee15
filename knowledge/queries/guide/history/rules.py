"""Find the rules that several pull requests were held to.

Every member of a rule is checked against the rule itself, and never against another member, so a
rule cannot drift from one subject to the next and its count can be trusted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log
from typing import NamedTuple

from knowledge.queries.guide.history import wording
from knowledge.queries.guide.history.practices import LINT, TITLES, practices_in
from reviews.domain.findings.identity import digest
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.terms import terms_in
from reviews.domain.outcomes.verdicts import REJECTED, Basis, Outcome
from reviews.models import Finding

READ_CHARS = 1500
# A bot makes its point first, and then touches on many things that it does not ask for.
SENTENCES_READ = {ReviewerKind.HUMAN: 5, ReviewerKind.AI: 2}
# A sentence repeats a rule when it has this share of the rule's words, the rarer weighing more,
REPEATS = 0.6
# and they are at least this share of its own.
IS_ABOUT = 0.3
# Two rules that share this much are one, as "use the stable API" and "avoid the preview API" are.
IS_RESTATED = 0.5
# Two words are enough only if they stand together in both, as the name of one thing does.
MIN_SHARED = 3
# How many of the newest sentences with a word are compared with a rule that has it.
COMPARED = 200

_REPORTS = re.compile(
    r"(?:i(?:['’]ve| have| also| just){0,2} )?(?:added|updated|removed|renamed|moved|fixed|changed"
    r"|made|used|done|addressed|addressing|resolved)\b|i(?:['’]ll| will|['’]m going)|我?已经?",
    re.IGNORECASE,
)
_RECOMMENDS = re.compile(r"\b(?:use|using|prefer)\b|使用|改用|要用", re.IGNORECASE)
_AGAINST = re.compile(
    r"n['’]t\b|\b(?:not|no|never|avoid|remove|drop|delete|unnecessary)\b|不要|不应|不用|不需要|避免",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    text: str
    terms: frozenset[str]
    names: frozenset[str]
    practices: frozenset[str]
    stands_alone: bool
    directs: bool
    is_the_point: bool
    """It opens the comment, or nothing but a line leading up to it comes first."""
    reason: str
    """The next sentence, if that says why and stands alone."""


class Said(NamedTuple):
    finding: Finding
    sentence: Sentence


@dataclass(frozen=True)
class Rule:
    key: str
    title: str
    findings: Sequence[Finding]
    """Newest first."""
    quoted: Said | None
    """The sentence that states it best."""
    examples: Sequence[Finding]
    """Those that ask for nothing else, so that their fix is an example of this rule."""
    names: Sequence[str]
    """What its members point to in more than one change, such as the helper to use."""
    is_in_own_words: bool = False
    """The title is that sentence, and not a practice's."""


def changes_in(findings: Iterable[Finding]) -> int:
    return len({finding.change for finding in findings if finding.change})


def by_a_person(finding: Finding) -> bool:
    return finding.reviewer_kind == ReviewerKind.HUMAN


def rules_in(findings: Sequence[Finding]) -> list[Rule]:
    """People's rules first, and then those raised most widely. `findings` are newest first."""
    said = [
        Said(finding, sentence)
        for finding in findings
        if (most := SENTENCES_READ.get(ReviewerKind(finding.reviewer_kind)))
        for sentence in _read(finding.message[:READ_CHARS], most)
    ]
    naming = defaultdict(list)
    for finding, sentence in said:
        for name in sentence.names:
            naming[name].append(finding)
    common = {name for name, found in naming.items() if _is_widespread(found)}
    general = [s for s in said if s.sentence.stands_alone and s.sentence.names <= common]
    known = [rule for rule in _practised(said, general) if _holds(rule.findings)]
    rules = [*known, *_in_own_words(said, general, known)]
    return sorted(rules, key=_weight, reverse=True)


def _is_widespread(findings: Sequence[Finding]) -> bool:
    """What comes up in other files of other changes is about the project, not one variable."""
    return changes_in(findings) > 1 and len({finding.path for finding in findings}) > 1


def _weight(rule: Rule) -> tuple[bool, int, int]:
    """What only this team says is worth more to a newcomer than what every team does."""
    people = changes_in(filter(by_a_person, rule.findings))
    reach = people + changes_in(rule.findings) + sum(map(_was_taken, rule.findings))
    return people > 0, reach * (2 if rule.is_in_own_words else 1), len(rule.findings)


def _was_taken(finding: Finding) -> bool:
    """A bot's own mark that it was heeded is not a person's acceptance."""
    is_marked = finding.basis == Basis.REVIEWER_MARK and not by_a_person(finding)
    return (finding.unmarked_outcome if is_marked else finding.outcome) == Outcome.ACCEPTED


def _holds(findings: Sequence[Finding]) -> bool:
    """It was asked for, and not refused, in several changes, and people stand behind it."""
    upheld = [finding for finding in findings if finding.outcome not in REJECTED]
    refused = len(findings) - len(upheld)
    backed = sum(by_a_person(finding) or _was_taken(finding) for finding in upheld)
    return changes_in(upheld) > 1 and backed > refused


@lru_cache(maxsize=8192)
def _read(message: str, most: int) -> tuple[Sentence, ...]:
    """A comment that opens with lint, or with what its writer has done, asks for nothing more."""
    written = [one for one in wording.sentences_of(message)[: most + 1] if len(one) < 500]
    plain = [*map(wording.plainly, written), ""]
    found = []
    for n, sentence in enumerate(written[:most]):
        practices, text, following = practices_in(sentence), plain[n], plain[n + 1]
        if n == 0 and (LINT in practices or _REPORTS.match(text)):
            break
        if LINT not in practices and not _REPORTS.match(text):
            is_reason = wording.says_why(following) and wording.stands_alone(following)
            is_reason = is_reason and wording.names_in(following) <= wording.names_in(text)
            words = terms_in(text), frozenset(wording.names_in(text)), practices
            form = wording.stands_alone(text), wording.directs(text), n == 0 or len(written) <= 2
            found.append(Sentence(text, *words, *form, following if is_reason else ""))
    return tuple(found)


def _findings(said: Iterable[Said]) -> list[Finding]:
    return list({one.finding.id: one.finding for one in said}.values())


def _gives_a_reason(sentence: Sentence) -> bool:
    return bool(sentence.reason) or wording.says_why(sentence.text)


def _merit(said: Said) -> tuple[bool, bool, bool, int, int]:
    """A person's word comes first, then one with a reason, then the most general."""
    finding, sentence = said
    has_reason, is_norm = _gives_a_reason(sentence), wording.is_a_norm(sentence.text)
    return by_a_person(finding), has_reason, is_norm, -len(sentence.names), -len(sentence.text)


def _rule(key: str, title: str, members: Sequence[Said], quoted: Said | None) -> Rule:
    examples = _findings(one for one in members if one.sentence.is_the_point)
    is_own = quoted is not None and title == quoted.sentence.text
    naming = defaultdict(list)
    for finding, sentence in members:
        for name in wording.spans_in(sentence.text):
            naming[name].append(finding)
    names = sorted(name for name, findings in naming.items() if _is_widespread(findings))
    return Rule(key, title, _findings(members), quoted, examples, names, is_own)


def _practised(said: Sequence[Said], general: Sequence[Said]) -> Iterator[Rule]:
    """A practice has a title already, so a sentence is quoted only if it adds to that."""
    telling = [
        one
        for one in general
        if one.sentence.practices and one.finding.outcome not in REJECTED
        if one.sentence.directs and not wording.is_about_one_place(one.sentence.text)
        if _gives_a_reason(one.sentence) or wording.is_a_norm(one.sentence.text)
    ]
    members = defaultdict(list)
    for one in said:
        for key in one.sentence.practices:
            members[key].append(one)
    for key, title in TITLES.items():
        quotable = (one for one in telling if key in one.sentence.practices)
        yield _rule(key, str(title), members[key], max(quotable, key=_merit, default=None))


def _is_a_choice(sentence: Sentence) -> bool:
    return sentence.text.startswith(("Use ", "使用"))


def _is_against(sentence: Sentence) -> bool:
    return bool(_AGAINST.search(sentence.text))


def _pairs(one: Sentence, other: Sentence) -> set[frozenset[str]]:
    return wording.pairs_in(one.text) & wording.pairs_in(other.text)


def _in_own_words(
    said: Sequence[Said], general: Sequence[Said], known: Sequence[Rule]
) -> Iterator[Rule]:
    """Each general instruction that other changes' comments repeat. None joins two rules."""
    practised = {rule.key for rule in known}
    asks = [one for one in said if practised.isdisjoint(one.sentence.practices)]
    having = defaultdict(list)
    for n, one in enumerate(asks):
        for term in one.sentence.terms:
            having[term].append(n)
    weights = {term: log(1 + len(asks) / max(len(at), 3)) for term, at in having.items()}

    def weigh(terms: frozenset[str]) -> float:
        return sum(weights[term] for term in terms)

    def repeats(rule: Sentence, other: Sentence) -> bool:
        shared = rule.terms & other.terms
        if not rule.names <= other.names or _is_against(rule) != _is_against(other):
            return False
        if rule.names and _is_a_choice(rule) and _RECOMMENDS.search(other.text):
            return True
        is_close = weigh(shared) >= max(REPEATS * weigh(rule.terms), IS_ABOUT * weigh(other.terms))
        return is_close and (len(shared) >= MIN_SHARED or shared in _pairs(rule, other))

    groups = []
    for one in {one.sentence.text: one for one in general}.values():
        rule = one.sentence
        is_known_elsewhere = all(len(having[term]) > 1 for term in rule.terms)
        is_general = is_known_elsewhere or wording.is_a_norm(rule.text) or _is_a_choice(rule)
        is_general = is_general and not wording.asks_for_more(rule.text)
        if rule.directs and is_general and practised.isdisjoint(rule.practices):
            near = Counter(n for term in rule.terms for n in having[term][:COMPARED])
            close = (asks[n] for n in sorted(near) if near[n] > 1 or rule.names)
            groups.append((one, [other for other in close if repeats(rule, other.sentence)]))
    groups.sort(key=lambda group: (changes_in(_findings(group[1])), _merit(group[0])), reverse=True)
    taken: set[Finding] = set()
    stated: list[frozenset[str]] = []
    for one, found in groups:
        members = [other for other in found if other.finding not in taken]
        findings, terms = _findings(members), one.sentence.terms
        if any(weigh(terms & other) >= IS_RESTATED * weigh(terms) for other in stated[:COMPARED]):
            continue
        if one.finding in findings and _holds(findings) and _is_widespread(findings):
            taken.update(findings)
            stated.append(terms)
            yield _rule(digest(*sorted(terms))[:12], one.sentence.text, members, one)
