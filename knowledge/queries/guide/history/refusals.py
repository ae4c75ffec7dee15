"""Choose the rejected suggestions whose reasons are useful to read without their threads."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from knowledge.queries.conclusions import Remark, conclusions_of
from knowledge.queries.guide.history import wording
from reviews.domain.findings.prose import joined, sentences_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.terms import substance_of
from reviews.domain.findings.titles import point_of
from reviews.domain.outcomes.verdicts import REJECTED, Basis
from reviews.models import Finding

MAX_REASON_CHARS = 400
MIN_REASON_TERMS = 6
MIN_REQUEST_TERMS = 3
MOST_READ = 200

# Signs that a reason will not last: the reply postpones the work, has done it, gives in or does not
# know.
_DOES_NOT_LAST = re.compile(
    r"\b(?:later|for now|right now|time being|follow[- ]?ups?|out of scope|in the future|todo"
    r"|(?:separate|another|next|future|subsequent) (?:pr|change|commit)s?|(?:in|for|of) this pr"
    r"|already (?:fixed|done|addressed)|(?:fixed|addressed|done) in|filed|no action required"
    r"|(?:i|we)(?:['’]ll| will)|i can(?!['’]t)|i plan|going to|will do|happy to|feel strongly"
    r"|if you (?:want|prefer|insist|like)|not sure|don'?t know|no idea|i guess|good (?:catch|point)"
    r"|imh?o|in my opinion"
    r"|(?:you.re|you are) right|i agree|that makes sense|second thoughts?|should we|hm+ fair"
    r"|i(?:'ve| have)? (?:added|updated|changed|removed|reverted|opened)"
    r"|^(?:acknowledged|added|removing|updated))\b"
    r"|后续|后面再|以后|暂时|先这样|先不|已修|已经修|已改|不确定|下个",
    re.I,
)
# Besides "because", a reason says that it was meant, or what the change would cost.
_GROUNDS = re.compile(
    r"\b(?:intentional(?:ly)?|deliberate(?:ly)?|by design|on purpose|would|will|won['’]t|result"
    r"|resulted|cannot|can['’]t|rather|prefer|needs?|requires?|required)\b|['’]d\b|故意|有意|会|需要",
    re.I,
)
_OBJECTS = re.compile(
    r"\b(?:not|no|never|cannot|but|however|only|already|intentional(?:ly)?|deliberate(?:ly)?"
    r"|by design|on purpose|prefer|rather|avoid|breaks?|sufficient|must)\b|n['’]t\b|不|没|故意",
    re.I,
)
_AGREES = re.compile(
    r"(?:yes|yeah|yep|yup|sure|right|correct|that'?s correct|exactly)\b(?!,? but)|是的|对的", re.I
)


class Refusal(NamedTuple):
    """A suggestion that was turned down: what was asked for, and the reason against it."""

    finding: Finding
    request: str
    reason: str
    said: Remark


def refusals_in(findings: Sequence[Finding]) -> list[Refusal]:
    """List the usable refusals, most instructive first. A repeated suggestion is listed once."""
    asked = [
        (finding, request)
        for finding in findings
        if finding.outcome in REJECTED and finding.basis in (Basis.STATEMENT, Basis.MANUAL)
        if (request := _request_in(finding))
    ][:MOST_READ]
    concluded = conclusions_of(finding for finding, _request in asked)
    found: dict[str, Refusal] = {}
    for finding, request in asked:
        remarks = concluded[finding.id].remarks
        if not any(_DOES_NOT_LAST.search(remark.text) for remark in remarks):
            for refusal in _reasoned(finding, request, remarks):
                found.setdefault(request.casefold(), refusal)
    return sorted(found.values(), key=lambda one: -wording.merit_of(one.reason))


def _request_in(finding: Finding) -> str:
    """Find the sentence that proposes a change. A person's mere question does not count."""
    said = [point_of(finding.message)]
    if finding.reviewer_kind == ReviewerKind.HUMAN:
        said = list(filter(wording.proposes, [*said, *islice(sentences_of(finding.message), 2)]))
    clear = (
        one
        for one in map(wording.tidied, said)
        if wording.names_its_subject(one) and substance_of(one) >= MIN_REQUEST_TERMS
    )
    return next((one for one in clear if not wording.is_lint(one)), "")


def _reasoned(finding: Finding, request: str, remarks: Sequence[Remark]) -> Iterator[Refusal]:
    for remark in remarks:
        reason = _opening(remark.text)
        objects = finding.basis == Basis.MANUAL or _OBJECTS.search(reason)
        is_full = substance_of(reason) >= MIN_REASON_TERMS
        is_grounded = wording.merit_of(reason) > 0 or wording.gives_reason(reason)
        is_reason = objects and is_full and (is_grounded or _GROUNDS.search(reason))
        if remark.author and is_reason and not _AGREES.match(reason):
            yield Refusal(finding, request, reason, remark)


def _opening(reply: str) -> str:
    """Take a reply's first sentences, up to the first that makes no sense without the thread."""
    kept: list[str] = []
    for sentence in sentences_of(reply):
        text = sentence if kept else wording.without_address(sentence)
        is_long = len(joined([*kept, text])) > MAX_REASON_CHARS
        if is_long or not wording.is_whole(text) or wording.is_question(text):
            break
        kept.append(text)
    return joined(kept).replace("\n", " ")
