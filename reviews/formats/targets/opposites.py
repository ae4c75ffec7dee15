"""Find sentences in a team's own instructions that ask for what the policy mutes.

Only plainly worded instructions count, because false alarms teach people to skip the notes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from reviews.domain.findings.taxonomy import Category
from reviews.domain.policy.schema import Mute, NoiseFilter
from reviews.domain.policy.values import covers
from reviews.formats.targets.translate import example_of, mutes_for
from reviews.formats.team_files.prose import passages

MAX_QUOTED_CHARS = 100
# Each is compared with each rule.
MAX_REQUESTS = 1000

_REQUEST = re.compile(
    r"(?i)^\W{0,4}(?:please |always |also ){0,2}(?:check|flag|ensure|verify|report|enforce|review"
    r"|look (?:out )?for|watch for|point out|comment on|focus on|make sure|require|suggest)\b"
    r"|\b(?:must|should) (?:have|follow|include)\b"
)
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|don.t|avoid|skip|ignore|without|except|unless|only|over|instead)\b"
)
_TOPICS = {
    Category.STYLE: r"(?:code|coding) style|style (?:guides?|issues|violations)|formatting"
    r"|naming|pep.?8",
    Category.DOCUMENTATION: r"docstrings?|documentation|javadoc|jsdoc|doc comments",
    Category.TESTS: r"(?:unit|missing|integration|regression) tests|test coverage",
    Category.PERFORMANCE: r"performance|n\+1",
    Category.MAINTAINABILITY: r"maintainability|readability|code duplication|duplicated? code",
    Category.ERROR_HANDLING: r"(?:error|exception) handling",
    Category.CONCURRENCY: r"concurrency|race conditions?|thread.safe(?:ty)?",
    Category.NULL_SAFETY: r"(?:null|nil) (?:safety|checks?|pointers?)",
    Category.SECURITY: r"security (?:issues|problems|risks|flaws)|vulnerabilit(?:y|ies)",
}
_ABOUT = {topic: re.compile(rf"(?i)\b(?:{words})\b") for topic, words in _TOPICS.items()}


def asked_for(rules: NoiseFilter, target: str, texts: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Warn of each rule that a sentence contradicts. `texts` holds (glob, text) pairs."""
    named = [(f"mute: {mute}", mute) for mute in mutes_for(rules, target)]
    named += [(f"deny_phrases: {phrase}", Mute(phrase=phrase)) for phrase in rules.deny_phrases]
    # A rule for part of a topic, or for some files, is an exception to a request, not its opposite.
    named = [
        (name, mute)
        for name, mute in named
        if not (mute.like or mute.rule) and (mute.phrase or mute.category in _ABOUT)
    ]
    found = ((glob, sentence) for glob, text in texts for sentence in _requests(text))
    requests = [*islice(found, MAX_REQUESTS)] if named else []
    for name, mute in named:
        for glob, sentence in requests:
            if _is_about(mute, sentence) and covers(mute.paths, example_of(glob)):
                cut = sentence[:MAX_QUOTED_CHARS] + "…" * (len(sentence) > MAX_QUOTED_CHARS)
                yield f'"{cut}" ({name})'
                break


def _requests(text: str) -> Iterator[str]:
    """Yield the sentences that ask for something, except under a heading like "Do not report"."""
    negated_at: int | None = None
    for passage in passages(text):
        if negated_at is not None and passage.depth > negated_at:
            continue
        sentences = passage.sentences
        negated_at = passage.depth if sentences and _NEGATION.search(sentences[-1]) else None
        if not passage.text.lstrip().startswith(("```", "~~~", "|")):
            yield from (s for s in sentences if _REQUEST.search(s) and not _NEGATION.search(s))


def _is_about(mute: Mute, sentence: str) -> bool:
    if mute.phrase:
        return f" {mute.phrase.casefold().strip()}" in f" {sentence.casefold()}"
    return bool(mute.category and _ABOUT[mute.category].search(sentence))
