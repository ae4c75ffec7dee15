"""Load a stored answer, in the form that the page, the API, the command and the MCP tool show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from knowledge.asking.models import KEPT_FOR, Question
from knowledge.asking.records import Claim, Source

State = Question.State


@dataclass(frozen=True)
class Answer:
    """The result of one question to Ask: its state, the checked claims and their sources."""

    question: str
    state: str
    model: str = ""
    """Empty when no model was called."""
    claims: Sequence[Claim] = ()
    sources: Sequence[Source] = ()
    dropped: int = 0
    error: str = ""
    asked_at: datetime | None = None

    @property
    def has_failed(self) -> bool:
        return self.state in (State.FAILED, State.UNCHECKED)

    @property
    def cited(self) -> list[tuple[Claim, Source]]:
        return [(claim, self.sources[claim.source - 1]) for claim in self.claims]

    @property
    def message(self) -> str:
        """A sentence for the user that says what happened. The model does not write it."""
        count = len(self.sources)
        if self.state == State.ANSWERED:
            said = _(
                "Written by the model %(model)s. Each quotation was found in its source, but "
                "nobody has checked that it supports the sentence above it."
            )
        elif self.state == State.WAITING:
            said = ngettext(
                "The model %(model)s is reading %(count)d search result.",
                "The model %(model)s is reading the top %(count)d search results.",
                count,
            )
        elif self.state == State.FAILED:
            said = _("The model failed. The search results may still hold an answer. %(error)s")
        elif self.state == State.UNCHECKED and not self.dropped:
            said = _(
                "The answer of %(model)s could not be checked, because it was not the list of "
                "claims that was asked for. The search results may still hold an answer."
            )
        elif self.state == State.UNCHECKED:
            said = _(
                "The answer of %(model)s could not be checked, so it is not shown. The search "
                "results may still hold an answer."
            )
        elif count:
            said = ngettext(
                "The model %(model)s found no answer in %(count)d search result.",
                "The model %(model)s found no answer in the top %(count)d search results.",
                count,
            )
        else:
            said = _("The search found nothing, so no model was asked.")
        facts = {"model": self.model, "count": count, "error": self.error}
        return f"{said % facts} {self._dropped}".strip()

    @property
    def _dropped(self) -> str:
        said = ngettext(
            "%d claim was dropped, because it did not pass the check against its source.",
            "%d claims were dropped, because they did not pass the check against their sources.",
            self.dropped,
        )
        return said % self.dropped if self.dropped else ""

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "status": str(self.state),
            "message": self.message,
            "model": self.model or None,
            "claims": [
                {
                    **claim.model_dump(mode="json", exclude={"number", "before", "after"}),
                    "context": claim.before + claim.quote + claim.after,
                    "url": source.url,
                    "superseded": source.superseded,
                }
                for claim, source in self.cited
            ],
            "dropped": self.dropped,
            "sources": [source.model_dump(mode="json") for source in self.sources],
        }


def latest(key: str) -> Question | None:
    return Question.objects.filter(key=key, asked_at__gt=timezone.now() - KEPT_FOR).last()


def answer_of(row: Question, question: str) -> Answer | None:
    """Load the answer to a stored question, or None if the caller may no longer see it.

    A claim may draw on any of the sources, so every source's repository must still exist and be in
    scope.
    """
    consulted = list(row.consulted.all())
    if len(consulted) < row.source_count:
        return None
    state, error = row.state, row.error
    if state == State.WAITING and not row.is_running:
        state, error = State.FAILED, _("It took too long, or the server was restarted.")
    stored = (claim for one in consulted for claim in one.claims if state == State.ANSWERED)
    claims = sorted(map(Claim.model_validate, stored), key=lambda claim: claim.number)
    sources = [Source.model_validate(one.source) for one in consulted]
    return Answer(question, state, row.model, claims, sources, row.dropped, error, row.asked_at)
