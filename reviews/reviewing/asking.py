"""Send one model request to one reviewer, whether an endpoint, a preset or a command."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviews.domain.errors import UserError
from reviews.domain.fields import Count, Record, Text
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.redaction import redact
from reviews.domain.review.reviewers import Reviewer
from reviews.domain.review.situation import Source
from reviews.domain.review.truncation import was_cut
from reviews.formats.source_file import scrub
from reviews.gateways import agent, presets
from reviews.reviewing.packets import Packet
from reviews.reviewing.tools import Lookup, Tools

if TYPE_CHECKING:
    from reviews.gateways.chat import Answer


class Declined(UserError):
    """The model will not answer this packet, but may answer others."""


class Reply(Record):
    """A reviewer's raw answer to one packet, with its token counts and tool calls."""

    text: Text
    is_cut_off: bool = False
    tokens_in: Count | None = None
    """Like `tokens_out`, summed over all the steps."""
    tokens_out: Count | None = None
    duration_ms: Count = 0
    tokens_cached: int = 0
    """Of the first step, which sends the packet alone."""
    tokens_first: Count | None = None
    lookups: tuple[Lookup, ...] = ()

    @property
    def tokens_read(self) -> int:
        """The endpoint's count of the packet."""
        return (self.tokens_first if self.lookups else self.tokens_in) or 0

    def missed_part_of(self, packet: Packet) -> bool:
        """Whether the endpoint cut the prompt before its model read it."""
        return was_cut(packet.system, packet.user, self.tokens_read, self.tokens_cached)


class Unanswered(UserError):
    """A model used tools and then failed. `spent` has the tokens that must still be counted."""

    def __init__(self, cause: UserError, spent: Reply) -> None:
        super().__init__(str(cause))
        self.cause, self.spent = cause, spent


Ask = Callable[[Reviewer, Packet], Reply]


def ask(reviewer: Reviewer, packet: Packet, folder: Path, source: Source | None = None) -> Reply:
    """Send the packet, and return the reply with secrets redacted.

    An agent can read the folder itself, so its answer may hold secrets that the packet did not.
    """
    started = time.monotonic()
    if reviewer.url:
        reply = _from_endpoint(reviewer, packet, source)
    elif reviewer.preset:
        reply = Reply(text=presets.ask(reviewer, packet.text, folder))
    else:
        reply = Reply(
            text=agent.ask(reviewer.arguments, packet.text, folder, reviewer.timeout_seconds)
        )
    clean = redact(scrub(reply.text.encode()).decode())
    return reply.model_copy(
        update={"text": clean, "duration_ms": int(1000 * (time.monotonic() - started))}
    )


def _from_endpoint(reviewer: Reviewer, packet: Packet, source: Source | None) -> Reply:
    # httpx takes a tenth of a second to import, which a hook that only runs patterns can save.
    from reviews.gateways.chat import Endpoint

    if reviewer.key_env and not os.environ.get(reviewer.key_env):
        raise UserError(f"The environment variable {reviewer.key_env} is not set.")
    key = os.environ.get(reviewer.key_env, "")
    tools = (
        Tools(source, reviewer.max_steps, packet.withheld) if source and reviewer.tools else None
    )
    answers: list[Answer] = []
    try:
        with Endpoint(reviewer.url, reviewer.model, key, reviewer.timeout_seconds) as endpoint:
            if tools:
                # Each answer is kept as it comes, since the next request may fail.
                for answer in tools.converse(endpoint, packet, reviewer.options):
                    answers.append(answer)
            else:
                answers.append(endpoint.ask(packet.system, packet.user, **reviewer.options))
        _raise_if_declined(reviewer.model, answers[-1])
    except UserError as error:
        if tools and tools.lookups:
            raise Unanswered(error, _reply(answers, tools.lookups)) from error
        raise
    return _reply(answers, tools.lookups if tools else ())


def _raise_if_declined(model: str, answer: "Answer") -> None:
    if answer.text:
        return
    if answer.refusal or answer.finish_reason == "content_filter":
        reason = answer.refusal[:300] or "A content filter withheld the answer."
        raise Declined(f"The model {model} declined to answer: {reason}")
    if answer.calls:
        raise Declined(f"The model {model} called a tool when it had to answer.")


def _reply(answers: Sequence["Answer"], lookups: Sequence[Lookup]) -> Reply:
    first, last = answers[0], answers[-1]
    return Reply(
        text=last.text,
        is_cut_off=last.is_cut_off,
        tokens_in=_total([answer.tokens_in for answer in answers]),
        tokens_out=_total([answer.tokens_out for answer in answers]),
        tokens_cached=(first.tokens_cached or 0) + (first.tokens_newly_cached or 0),
        tokens_first=first.tokens_in,
        lookups=tuple(lookups),
    )


def _total(counts: Sequence[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return min(sum(known), MAX_NUMBER) if known else None
