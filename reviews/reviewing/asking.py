"""Put one packet to one reviewer."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.fields import Count, Record, Text
from reviews.domain.redaction import redact
from reviews.domain.review.reviewers import Reviewer
from reviews.domain.review.truncation import was_cut
from reviews.formats.source_file import scrub
from reviews.gateways import agent, presets
from reviews.reviewing.plan import Packet


class Declined(UserError):
    """The model will not answer this packet, but may answer others."""


class Reply(Record):
    text: Text
    is_cut_off: bool = False
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    duration_ms: Count = 0
    tokens_cached: int = 0

    def missed_part_of(self, packet: Packet) -> bool:
        """Whether the endpoint cut the prompt before its model read it."""
        return was_cut(packet.system, packet.user, self.tokens_in or 0, self.tokens_cached)


Ask = Callable[[Reviewer, Packet], Reply]


def ask(reviewer: Reviewer, packet: Packet, folder: Path) -> Reply:
    """An agent reads the folder itself, so the answer may hold secrets that the packet did not."""
    started = time.monotonic()
    if reviewer.url:
        reply = _from_endpoint(reviewer, packet)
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


def _from_endpoint(reviewer: Reviewer, packet: Packet) -> Reply:
    # httpx takes a tenth of a second to import, which a hook that only runs patterns can save.
    from reviews.gateways.chat import Endpoint

    if reviewer.key_env and not os.environ.get(reviewer.key_env):
        raise UserError(f"The environment variable {reviewer.key_env} is not set.")
    key = os.environ.get(reviewer.key_env, "")
    with Endpoint(reviewer.url, reviewer.model, key, reviewer.timeout_seconds) as endpoint:
        answer = endpoint.ask(packet.system, packet.user, **reviewer.options)
    is_filtered = answer.finish_reason == "content_filter"
    if not answer.text and (answer.refusal or is_filtered):
        reason = answer.refusal[:300] or "A content filter withheld the answer."
        raise Declined(f"The model {reviewer.model} declined to answer: {reason}")
    return Reply(
        text=answer.text,
        is_cut_off=answer.is_cut_off,
        tokens_in=answer.tokens_in,
        tokens_out=answer.tokens_out,
        tokens_cached=(answer.tokens_cached or 0) + (answer.tokens_newly_cached or 0),
    )
