"""Requests that were turned down for a reason that holds beyond their own thread."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from knowledge.queries.conclusions import Remark, conclusions_of
from knowledge.queries.guide.history import wording
from knowledge.queries.guide.history.practices import LINT, practices_in
from knowledge.queries.guide.history.rules import by_a_person
from reviews.domain.findings.prose import joined
from reviews.domain.findings.terms import terms_in
from reviews.domain.outcomes import cues
from reviews.domain.outcomes.rates import JUDGED
from reviews.domain.outcomes.replies import Reply, read_reply
from reviews.domain.outcomes.threads import Thread
from reviews.domain.outcomes.verdicts import REJECTED, Basis, Outcome
from reviews.domain.quoting import gives_orders
from reviews.models import Finding
from reviews.queries.threads import discussions_of

MOST_READ = 200
MAX_REASON_CHARS = 400
MIN_REASON_TERMS = 2

# How the team works or what it must live with, as against what one line of code does.
_LASTING = re.compile(
    r"\bwe (?:\w{1,12} ){0,2}(?:use|prefer|avoid|support|require|target|allow|follow|never|always)"
    r"\b|\b(?:conventions?|policy|idiomatic|(?:established|existing|standard) pattern"
    r"|consisten(?:t|cy) with|all over|throughout|compatib\w{2,5}"
    r"|existing \w{1,15} (?:will|would) break"
    r"|(?:this|the|our) (?:repo|repository|project|codebase)|breaking change|public api)\b"
    r"|(?:n['’]t| not) (?:yet )?(?:support|available in)"
    r"|约定|规范|惯例|统一|保持一致|兼容|不支持|项目[里中]",
    re.IGNORECASE,
)
# It may yet be done, it has been done, or the writer is not sure.
_UNSETTLED = re.compile(
    r"\b(?:for now|yet|later|todo|follow[ -]?up|scope|this pr|already (?:fixed|done|addressed)"
    r"|i(?:['’]ll| will| can| could| guess| thought)|we (?:could|can|should)|happy to|not sure"
    r"|maybe|perhaps|probably|let me know|if you|outdated|stale|no longer|now|added|updated)\b"
    r"|暂时|先不|先这样|后续|以后|已经?(?:修|改)|可能",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:above|below|see|here|lines? \d|commit)\b|https?:|[#@]\w|上面|下面|[:：]$", re.IGNORECASE
)


class Refusal(NamedTuple):
    finding: Finding
    request: str
    reason: str
    said: Remark


def refusals_in(findings: Sequence[Finding]) -> Iterator[Refusal]:
    """Newest first, and one for each thing that was asked."""
    refused = [f for f in findings if f.outcome in REJECTED and f.basis in JUDGED][:MOST_READ]
    requests = {f: request for f in refused if (request := _request(f))}
    conclusions, threads = conclusions_of(requests), discussions_of(list(requests))
    seen: set[str] = set()
    for finding, request in requests.items():
        for said in conclusions[finding.id].remarks:
            reason = _reason(said.markdown, finding) if said.author else ""
            is_final = finding.basis == Basis.MANUAL or _went_unopposed(threads.get(finding.id))
            if reason and is_final and seen.isdisjoint(marks := [request, reason]):
                seen.update(marks)
                yield Refusal(finding, request, reason, said)


def _request(finding: Finding) -> str:
    """What a person asked for, or the fault that a bot claimed. A question is neither."""
    sentences = wording.sentences_of(finding.message)[:3]
    plain = [wording.plainly(one) for one in sentences]
    if any(LINT in practices_in(one) for one in sentences):
        return ""
    if by_a_person(finding):
        is_question = any(one.endswith(("?", "？")) for one in plain)
        plain = [] if is_question else [one for one in plain if wording.directs(one)]
    return next((one for one in plain[:1] if wording.stands_alone(one)), "")


def _reason(reply: str, finding: Finding) -> str:
    """The reply's first sentences, if they refuse for good and say why."""
    read = Reply.of(reply, finding.message)
    is_put_off = any(
        clause.says(cues.PUT_OFF) or clause.says(cues.FILED) for clause in read.clauses
    )
    is_done = any(one and one.outcome == Outcome.ACCEPTED for one in read.decisions)
    if read.asks or is_put_off or is_done or _UNSETTLED.search(read.said) or gives_orders(reply):
        return ""
    kept: list[str] = []
    for sentence in wording.sentences_of(reply):
        sentence = wording.without_mentions(sentence)
        if _ELSEWHERE.search(sentence) or len(joined([*kept, sentence])) > MAX_REASON_CHARS:
            break
        if kept or terms_in(sentence) or _LASTING.search(sentence):
            kept.append(sentence)
    reason = joined(kept)
    is_whole = len(terms_in(reason)) >= MIN_REASON_TERMS and wording.is_a_sentence(reason)
    is_lasting = finding.basis == Basis.MANUAL or _LASTING.search(reason)
    return reason if is_whole and is_lasting else ""


def _went_unopposed(thread: Thread | None) -> bool:
    """A person who answers a refusal with anything but assent has not let the matter rest."""
    if not thread or thread.first.is_bot:
        return True
    readings = (read_reply(reply.body) for reply in thread.replies if thread.is_own(reply))
    return all(reading and reading.is_assent for reading in readings)
