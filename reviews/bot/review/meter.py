"""Count a review's tokens and cost, and stop calling models when it must end."""

import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from reviews.bot.budget import SPENT
from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Reviewer
from reviews.domain.review.situation import Source
from reviews.gateways.http import ServiceError
from reviews.reviewing import asking
from reviews.reviewing.packets import Packet, tokens_in


class Meter:
    """Wraps each model call. It refuses the call if the budget is spent or the commit is old.

    `ask` runs in the engine's threads, so nothing here may use the database.
    """

    def __init__(self, source: Source | None, tokens: int, is_outdated: Callable[[], bool]) -> None:
        self.source, self.allowed, self.is_outdated = source, tokens, is_outdated
        self.tokens = 0
        self.cost: float | None = 0
        self.ran_out = False
        self._guard = threading.Lock()

    def ask(self, reviewer: Reviewer, packet: Packet) -> asking.Reply:
        if self.is_outdated():
            raise UserError("It was not asked, because the review was cancelled.")
        if self.tokens + packet.tokens > self.allowed:
            self.ran_out = True
            raise UserError(f"It was not asked, because {SPENT}.")
        try:
            # The server has no work tree, so an agent sees the diff alone.
            with TemporaryDirectory() as folder:
                reply = asking.ask(reviewer, packet, Path(folder), self.source)
        except asking.Unanswered as error:
            self._charge(reviewer, packet, error.spent)
            raise
        except UserError as error:
            if _may_have_worked(reviewer, error):
                self._charge(reviewer, packet, asking.Reply(text=""))
            raise
        return self._charge(reviewer, packet, reply)

    def _charge(self, reviewer: Reviewer, packet: Packet, reply: asking.Reply) -> asking.Reply:
        tokens = (reply.tokens_in or packet.tokens) + (reply.tokens_out or tokens_in(reply.text))
        price = reviewer.price_per_million_tokens
        with self._guard:
            self.tokens += tokens
            is_known = self.cost is not None and price is not None
            self.cost = (self.cost or 0) + tokens * (price or 0) / 1e6 if is_known else None
        return reply


def _may_have_worked(reviewer: Reviewer, error: UserError) -> bool:
    """Whether a failed call may still be billed, as after a timeout or a declined request."""
    if isinstance(error, ServiceError):
        return not error.is_refusal and error.status in (0, 408, 504)
    return isinstance(error, asking.Declined) or not reviewer.url
