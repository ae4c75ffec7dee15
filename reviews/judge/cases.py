"""Gather what the judge is shown about a finding. It never includes anyone's verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.identity import digest
from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.threads import Thread
from reviews.domain.outcomes.verdicts import MODEL, Basis, Outcome, Proof, deciding
from reviews.domain.redaction import redact
from reviews.judge import questions
from reviews.judge.questions import Question, Reply
from reviews.models import Evidence, Finding
from reviews.models.bulk import chunks
from reviews.queries.evidence import standing_evidence
from reviews.queries.threads import discussions_of
from reviews.reviewers.roster import current_roster
from reviews.services.verdicts import code

REPLY = "reply:"
_FROM_THE_DIFF = {
    Outcome.ACCEPTED: "A model read the later diff as fixing it.",
    Outcome.IGNORED: "A model read the later diff as not fixing it.",
}


@dataclass(frozen=True)
class Case:
    """One finding with its evidence and thread, and the question to ask the judge about it."""

    finding: Finding
    standing: Sequence[Evidence]
    thread: Thread | None
    question: Question | None = None
    """The question for the judge. None if there is no reply by a person, and no merged code."""
    source: Evidence | None = None
    """The evidence that the judge interprets: a person's latest reply, or else the code."""

    @property
    def key(self) -> str:
        """The evidence key for an opinion on the case as it is now.

        It is the same for any model.
        """
        return opinions.key_on(self.standing) + digest(self.question and self.question.data)

    @property
    def needs_the_judge(self) -> bool:
        """Whether nobody has set a verdict manually, and the built-in readers give none.

        A bot's own mark is disregarded unless someone replied, because the scorecard leaves marks
        out and then needs a verdict from the code.
        """
        bases = {item.basis for item in self.standing}
        skipped = None if Basis.STATEMENT in bases else Basis.REVIEWER_MARK
        weighed = (item for item in self.standing if item.basis != skipped)
        return Basis.MANUAL not in bases and readers_verdict(weighed) == Outcome.OPEN

    def opinion(self, model: str, outcome: Outcome) -> Proof:
        """Turn the model's verdict into evidence.

        Pages quote a statement's reason as a person's words, so the model's own text is never used.
        """
        assert self.source
        basis, at, url = Basis(self.source.basis), self.source.event_at, self.source.url
        reason = _FROM_THE_DIFF[outcome] if basis == Basis.CODE else self.source.reason
        actor = (MODEL + model)[: questions.MAX_NAME_CHARS]
        return Proof(self.key, basis, outcome, at, actor, reason, url, reader=questions.READER)


def readers_verdict(standing: Iterable[Evidence]) -> Outcome:
    """What the finding would be with no manual verdict and no model."""
    strongest = deciding(map(_unaided, opinions.footing(standing)))
    return strongest.outcome if strongest else Outcome.OPEN


def _unaided(item: Evidence) -> Proof:
    """Return the evidence without any model's reading, which earlier releases wrote into it."""
    outcome = Outcome.OPEN if opinions.is_by_a_model(item) else Outcome(item.outcome)
    return Proof(item.key, Basis(item.basis), outcome, item.event_at)


def cases_of(finding_ids: Iterable[str]) -> Iterator[Case]:
    """Yield a case for each finding, in the order given, loading them in batches."""
    roster = current_roster()
    for ids in chunks(finding_ids, 100):
        findings, standing = Finding.objects.defer("details").in_bulk(ids), standing_evidence(ids)
        threads = discussions_of(findings.values())
        compared = {id: e.pk for id in ids for e in standing[id] if e.key == code.KEY}
        diffs = dict(
            Evidence.objects.filter(pk__in=compared.values()).values_list("finding", "diff")
        )
        for id in filter(findings.__contains__, ids):
            case = Case(findings[id], standing[id], threads.get(id))
            yield _with_question(case, diffs.get(id), roster)


def _with_question(case: Case, diff: str | None, roster: Roster) -> Case:
    finding, by_key = case.finding, {item.key: item for item in case.standing}
    replies, statements = [], []
    for reply in case.thread.replies if case.thread else ():
        statement = by_key.get(REPLY + reply.source_id)
        # A reviewer may post with a person's token. That person's replies still count as evidence.
        if case.thread and case.thread.is_own(reply) and not statement:
            replies.append(Reply("reviewer", reply.author, reply.body))
        elif roster.is_bot(reply.author, reply.is_bot):
            replies.append(Reply("bot", reply.author, reply.body))
        else:
            replies.append(Reply("person", reply.author, reply.body))
            statements += [statement] if statement else []
    source = max(statements, key=lambda item: item.event_at, default=by_key.get(code.KEY))
    if not source:
        return case
    about = {
        "comment": finding.message,
        "place": finding.place,
        "code": redact(finding.code),
        "suggested_code": finding.replacement,
    }
    prompt = questions.ABOUT_A_THREAD if statements else questions.ABOUT_A_DIFF
    question = questions.about_a_case(prompt, about, replies, diff and redact(diff))
    return replace(case, question=question, source=source)
