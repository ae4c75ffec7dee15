"""Whether search by meaning works on this machine, and if not yet, why."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from django.utils.translation import gettext as _

from knowledge.meaning import ledger
from knowledge.meaning.choice import chosen
from knowledge.meaning.failures import Failure
from knowledge.queries.index import database_position
from reviews.scoping import current

NOT_INSTALLED = (
    "OCR_WEB_EMBEDDING_MODEL needs the meaning extra. "
    "Run `pip install '.[meaning]'` in ocr-web's clone."
)


class State(StrEnum):
    """How far search by meaning is from being ready."""

    OFF = "off"
    LOADING = "loading"
    """There are no vectors yet."""
    FILLING = "filling"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True)
class Status:
    """The state of search by meaning, as pages, commands and the API report it."""

    state: State
    done: int | None = None
    total: int | None = None
    reason: str | None = None
    """Why it failed. It may concern any repository, so it is shown only to those who see them
    all."""

    @property
    def is_amiss(self) -> bool:
        """Whether a search may miss what it would otherwise find by meaning."""
        return self.state not in (State.OFF, State.READY)

    @property
    def is_under_way(self) -> bool:
        """Whether the counts show a filling that has begun and not ended."""
        return self.state == State.FILLING and self.done != self.total

    @property
    def sentence(self) -> str:
        match self.state:
            case State.OFF:
                return _("Search by meaning is off.")
            case State.READY:
                return _("Search by meaning is ready.")
            case State.LOADING:
                return _("Search by meaning is not ready yet, so results match by words alone.")
            case State.FAILED:
                failed = _("Search by meaning has a problem, so results may match by words alone.")
                return f"{failed} {self.reason or ''}".strip()
        if not self.is_under_way:
            return _("Search by meaning is catching up, so some results match by words alone.")
        return _(
            "Search by meaning has read %(done)s of %(total)s documents. "
            "The rest are found by words."
        ) % {"done": f"{self.done:,}", "total": f"{self.total:,}"}

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def status() -> Status:
    if not (choice := chosen()):
        return Status(State.OFF)
    stored = ledger.state_in(choice.folder)
    reasons = [failure.reason(choice.folder) for failure in Failure]
    reason = next(filter(None, reasons), None) if choice.is_installed else NOT_INSTALLED
    if reason:
        state = State.FAILED
    elif stored.done == stored.total and stored.position == database_position():
        state = State.READY
    else:
        state = State.FILLING if stored.done else State.LOADING
    if not current.sees_everything():
        return Status(state)
    return Status(state, stored.done, stored.total, reason)
