"""Ask a question. The page, the API, the command and the MCP tool all come through here."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from threading import BoundedSemaphore

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.asking import limits, prompt, writing
from knowledge.asking.answers import Answer, State, answer_of, latest
from knowledge.asking.models import KEPT_FOR, Consulted, Question
from knowledge.asking.sources import MOST_HITS, dossiers_of
from knowledge.asking.writing import Call
from knowledge.services import searching
from reviews.domain.access import grant_of
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.identity import digest
from reviews.domain.outcomes.periods import Period
from reviews.scoping import current
from reviews.services import audit, locks

PATIENCE_SECONDS, _POLL_SECONDS = 40.0, 0.2
MOST_WAITING_REQUESTS = 3
# A failure is cached this long. A caller who polls by repeating the request then sees the failure,
# instead of starting another call to the model.
FAILURE_STANDS = timedelta(minutes=1)
_GRACE = timedelta(seconds=15)
_seats = BoundedSemaphore(MOST_WAITING_REQUESTS)


@dataclass(frozen=True)
class Asker:
    """Who is asking: a name for the audit log, and an account for the rate limits."""

    actor: str = audit.OPERATOR
    account: str = audit.OPERATOR
    """The account whose limit is used. A person and all their tokens share one."""

    @classmethod
    def of(cls, user: object) -> "Asker":
        return cls(grant_of(user).actor, user.account)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Inquiry:
    """A question, with who asks it and the repository and period to search."""

    asker: Asker
    text: str
    repo: str = ""
    period: Period = Period.ALL

    @property
    def question(self) -> str:
        return " ".join(storable(self.text).split())

    @property
    def key(self) -> str:
        """The cache key. An answer is reused only for the same account in the same scope."""
        repos = current.visible()
        scope = "everything" if repos is None else sorted(repos)
        return digest(self.asker.account, self.question, self.repo, self.period.value, scope)


def kept_answer(inquiry: Inquiry) -> Answer | None:
    """Return this question's cached answer from the last hour, without calling the model."""
    row = latest(inquiry.key)
    return answer_of(row, inquiry.question) if row else None


def start(inquiry: Inquiry, again: bool = False) -> Answer:
    """Start answering in the background, and return at once. `again` skips a cached answer."""
    return _begin(inquiry, again, writing.write_in_background)


def ask_briefly(inquiry: Inquiry) -> Answer:
    """Ask, and wait up to `PATIENCE_SECONDS`. The answer may still be `waiting` after that.

    This is for the API and MCP. Only a few callers may wait at once, so that the web server keeps
    threads free for pages.
    """
    if not _seats.acquire(blocking=False):
        raise limits.busy()
    try:
        return _awaited(inquiry, start(inquiry), PATIENCE_SECONDS)
    finally:
        _seats.release()


def ask(inquiry: Inquiry) -> Answer:
    """Ask without using a cached answer, and wait until the model finishes. For the command."""
    return _awaited(inquiry, _begin(inquiry, True, writing.write), float("inf"))


def _awaited(inquiry: Inquiry, answer: Answer, seconds: float) -> Answer:
    deadline = time.monotonic() + seconds
    while answer.state == State.WAITING and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        answer = _present(inquiry)
    return answer


def _present(inquiry: Inquiry) -> Answer:
    if not (answer := kept_answer(inquiry)):
        raise UserError(_("A source was removed while the model was reading it. Ask again."))
    return answer


def _begin(inquiry: Inquiry, again: bool, write: Callable[[Question, Call], None]) -> Answer:
    writer, question = prompt.chosen_writer(), inquiry.question
    if not question:
        raise UserError(_("Type a question."))
    found = searching.search(question, inquiry.repo, MOST_HITS, 0, inquiry.period, spelling=False)
    if not (hits := found.found.results):
        if not found.is_complete:
            raise limits.TryLater(_("The index is catching up. Ask again when it has finished."))
        return Answer(question, State.NO_ANSWER)
    call = Call(writer, *prompt.packet_for(question, dossiers_of(hits, question)))
    if row := _reserve(inquiry, call, again):
        write(row, call)
    return _present(inquiry)


def _reserve(inquiry: Inquiry, call: Call, again: bool) -> Question | None:
    """Check the limits and record a call before it is made. None if an earlier call is reused."""
    places = [(dossier.repo_id, dossier.source.id) for dossier in call.dossiers]
    sent = digest(call.writer.url, call.writer.model, call.packet.text, places)
    with locks.exclusively(locks.QUESTIONS), transaction.atomic():
        now, earlier = timezone.now(), latest(inquiry.key)
        if earlier and (answer := answer_of(earlier, inquiry.question)):
            is_stale = answer.has_failed and earlier.ends_at + FAILURE_STANDS < now
            if earlier.is_running or not (again or is_stale or earlier.sent != sent):
                return None
        limits.admit(inquiry.asker.account)
        with current.everything():
            Question.objects.filter(asked_at__lt=now - KEPT_FOR).delete()
        row = Question.objects.create(
            account=inquiry.asker.account,
            key=inquiry.key,
            sent=sent,
            model=call.writer.model,
            source_count=len(call.dossiers),
            ends_at=now + timedelta(seconds=call.writer.timeout_seconds) + _GRACE,
        )
        Consulted.objects.bulk_create(
            Consulted(question=row, repo_id=one.repo_id, source=one.source.model_dump(mode="json"))
            for one in call.dossiers
        )
        audit.log(inquiry.asker.actor, "ask.send", call.writer.model)
    return row
