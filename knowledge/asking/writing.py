"""Call the model, check its reply and store the result. No transaction is open during the call."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from django.db import connection, transaction
from django.utils import timezone

from knowledge.asking.claims import Checked, checked
from knowledge.asking.models import Consulted, Question
from knowledge.asking.records import Dossier
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.review.reviewers import Reviewer
from reviews.reviewing.asking import ask
from reviews.reviewing.packets import Packet

log = logging.getLogger(__name__)
State = Question.State


@dataclass(frozen=True)
class Call:
    """Everything that one call to the model needs: the endpoint, its input and the sources."""

    writer: Reviewer
    packet: Packet
    dossiers: Sequence[Dossier]


def write_in_background(row: Question, call: Call) -> None:
    """Run `write` on a new thread.

    The caller's scope does not carry over to the thread. That is safe, because the thread reads no
    history, only the sources in `call`.
    """

    def work() -> None:
        try:
            write(row, call)
        finally:
            connection.close()

    Thread(target=work, name="ask", daemon=True).start()


def write(row: Question, call: Call) -> None:
    """Call the model and store its checked answer. A failure is stored in the row too."""
    try:
        _keep(row, _checked_reply(call))
    except UserError as error:
        _end(row, State.FAILED, error=storable(str(error)))
    except Exception:
        log.exception("A question could not be answered")
        _end(row, State.FAILED, error="The server's log says why.")
    except KeyboardInterrupt:
        _end(row, State.FAILED, error="It was interrupted.")
        raise


def _checked_reply(call: Call) -> Checked | None:
    # An endpoint is given no folder to read.
    reply, model = ask(call.writer, call.packet, Path()), call.writer.model
    if reply.missed_part_of(call.packet):
        raise UserError(
            f"The model {model} read only part of the search results. Give it a longer context, "
            "or lower `token_budget` in the reviewers file."
        )
    if reply.is_cut_off or not reply.text:
        raise UserError(f"The answer of {model} was {'cut off' if reply.is_cut_off else 'empty'}.")
    return checked(reply.text, call.dossiers)


@transaction.atomic
def _keep(row: Question, result: Checked | None) -> None:
    claims, dropped = result or ([], 0)
    for number in {claim.source for claim in claims}:
        citing = [claim.model_dump(mode="json") for claim in claims if claim.source == number]
        Consulted.objects.filter(question=row, source__number=number).update(claims=citing)
    if claims:
        _end(row, State.ANSWERED, dropped)
    else:
        _end(row, State.UNCHECKED if dropped or not result else State.NO_ANSWER, dropped)


def _end(row: Question, state: str, dropped: int = 0, error: str = "") -> None:
    ended = {"state": state, "dropped": dropped, "error": error, "ends_at": timezone.now()}
    Question.objects.filter(pk=row.pk).update(**ended)
