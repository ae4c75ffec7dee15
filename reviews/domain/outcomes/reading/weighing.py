"""Combine the phrase rules and the classifier into a thread's verdict, or abstain."""

from dataclasses import replace
from itertools import groupby

from reviews.domain.outcomes import cues
from reviews.domain.outcomes.reading.features import (
    MAX_CLAUSES,
    MAX_REPLIES,
    Answer,
    Exchange,
    vector_of,
    wording_of,
)
from reviews.domain.outcomes.reading.model import Model
from reviews.domain.outcomes.replies import Clause, Reading
from reviews.domain.outcomes.verdicts import REJECTED, Outcome

# A confidence is the chance of acceptance, or of refusal, given that the replies say either.
# These limits were chosen by `python -m benchmarks.replies.train --cross-validate`.
SURE_OF_ACCEPTANCE = 0.83
SURE_OF_REFUSAL = 0.55
# Above this chance that the replies say neither, there is no verdict.
MAX_UNCLEAR = 0.68
# If the rules do not give the verdict, some sentence must support it by this much. So a reply in
# words that the classifier does not know gets no verdict.
MIN_LEANING = 0.3


def weigh(exchange: Exchange, model: Model) -> dict[int, Reading]:
    """Return the readings that become evidence, keyed by the index of their reply.

    The last reading is the verdict. The result is empty if the reader is unsure.
    """
    if not (verdict := _verdict(exchange, model)):
        return {}
    deciding, reading = verdict
    earlier = {
        answer.index: answer.reading
        for answer in exchange.answers
        if answer.index < deciding.index and answer.reading and answer.reading.is_firm
    }
    return earlier | {deciding.index: reading}


def _verdict(exchange: Exchange, model: Model) -> tuple[Answer, Reading] | None:
    chances, ruling = model.probabilities(vector_of(exchange)), exchange.ruling
    accepts = chances[Outcome.ACCEPTED] / (1 - chances[Outcome.OPEN])
    is_refused = ruling is not None and ruling.is_firm and ruling.outcome in REJECTED
    if ruling and ruling.is_outright:
        outcome = ruling.outcome
    elif chances[Outcome.OPEN] > MAX_UNCLEAR:
        return None
    elif accepts >= SURE_OF_ACCEPTANCE and not is_refused:
        outcome = Outcome.ACCEPTED
    elif 1 - accepts >= SURE_OF_REFUSAL:
        outcome = max(REJECTED, key=chances.__getitem__)
    else:
        return None
    if not (found := _ruled(exchange, outcome) or _leaning_most(exchange, outcome, model)):
        return None
    confidence = round(accepts if outcome == Outcome.ACCEPTED else 1 - accepts, 2)
    return found[0], replace(found[1], outcome=outcome, confidence=confidence)


def _ruled(exchange: Exchange, outcome: Outcome) -> tuple[Answer, Reading] | None:
    """Return the rules' own reading, if it agrees with the classifier on accept or reject."""
    ruling = exchange.ruling
    if not ruling or (ruling.outcome in REJECTED) != (outcome in REJECTED):
        return None
    return exchange.giving(ruling), ruling


def _leaning_most(
    exchange: Exchange, outcome: Outcome, model: Model
) -> tuple[Answer, Reading] | None:
    """Find the sentence that most supports the outcome, to quote it. Questions are skipped."""
    best, found = MIN_LEANING, None
    rivals = Outcome.OPEN, *(REJECTED if outcome == Outcome.ACCEPTED else [Outcome.ACCEPTED])
    for answer in exchange.answers[-MAX_REPLIES:]:
        for sentence, group in groupby(answer.reply.clauses[:MAX_CLAUSES], lambda c: c.sentence):
            clauses = list(group)
            if outcome == Outcome.ACCEPTED and not _could_accept(clauses):
                continue
            scores = model.scores(wording_of(clauses))
            if (leaning := scores[outcome] - max(scores[rival] for rival in rivals)) > best:
                best, found = leaning, (answer, Reading(outcome, sentence, is_firm=False))
    return found and (found[0], found[0].reply.with_its_explanation(found[1]))


def _could_accept(sentence: list[Clause]) -> bool:
    is_hedged = any(cues.HEDGES.search(clause.text) for clause in sentence)
    return not is_hedged and not all(cues.PLEASANTRY.search(clause.text) for clause in sentence)
