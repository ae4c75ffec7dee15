"""Send a plan's packets to one reviewer, and turn its answers into claims and trace steps."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from reviews.domain.errors import UnreadableFile, UserError
from reviews.domain.findings.paths import relative_paths
from reviews.domain.findings.records import Claim, Event, EventKind
from reviews.domain.limits import MAX_CODE_CHARS, MAX_CODE_LINES
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.redaction import MARK, redact
from reviews.domain.review.change import ChangedFile
from reviews.domain.review.confidence import adjusted
from reviews.formats import model_answer
from reviews.reviewing.asking import Ask, Declined, Reply, Unanswered
from reviews.reviewing.plan import Packet, Plan


def step(kind: EventKind, **fields: Any) -> Event:
    """A new trace step. Its key is temporary, until the engine numbers all the steps."""
    return Event(key=uuid4().hex, kind=kind, at=datetime.now(UTC), **fields)


@dataclass
class Work:
    """One reviewer's part of a review. Call `run`, then read its claims, steps and failures."""

    name: str
    plan: Plan
    claims: list[Claim] = field(default_factory=list)
    steps: list[Event] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    answers: list[model_answer.Answer] = field(default_factory=list)
    unreviewed: set[str] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)

    def run(self, ask: Ask) -> "Work":
        is_reachable = True
        for packet in self.plan.packets:
            failures = len(self.failures)
            # If a reviewer is unreachable, each further request would wait for the same timeout.
            is_reachable = is_reachable and self._put(packet.addressed(self.name), ask)
            if not is_reachable or len(self.failures) > failures:
                self.unreviewed.update(packet.paths)
        return self

    def _put(self, packet: Packet, ask: Ask) -> bool:
        """Send one packet. Returns False if the reviewer is unreachable, so no more are sent."""
        subject = ",".join(packet.paths)
        self._log(EventKind.PROMPT, subject=subject, body=packet.text)
        try:
            reply = ask(self.plan.reviewers[self.name], packet)
        except Unanswered as error:
            self._log_lookups(error.spent)
            self._fail(str(error), **_cost(error.spent))
            return isinstance(error.cause, Declined)
        except UserError as error:
            self._fail(str(error))
            return isinstance(error, Declined)
        self._log_lookups(reply)
        key = self._log(EventKind.ANSWER, subject=subject, body=reply.text, **_cost(reply))
        failures = len(self.failures)
        if reply.missed_part_of(packet):
            self._fail(
                f"The prompt was cut to {reply.tokens_read:,} of about {packet.tokens:,} tokens, "
                f"so the model did not read all of {', '.join(packet.paths)}. Give it a larger "
                "context (OLLAMA_CONTEXT_LENGTH for Ollama), or lower token_budget."
            )
        if answer := self._read(reply):
            self._take(answer, packet, key)
            # The part that was lost may have raised the finding again.
            if len(self.failures) == failures:
                self.fixed |= answer.fixed & {finding.id for finding in packet.standing}
        return True

    def _read(self, reply: Reply) -> model_answer.Answer | None:
        try:
            answer = model_answer.parse(reply.text)
        except UnreadableFile as error:
            cause = "it was cut off" if reply.is_cut_off else error
            self._fail(f"The answer cannot be read: {cause}.")
            return None
        self.answers.append(answer)
        for problem in [*answer.problems, *["The answer was cut off."] * reply.is_cut_off]:
            self._fail(str(problem))
        return answer

    def _take(self, answer: model_answer.Answer, packet: Packet, key: str) -> None:
        files = {file.path: file for file in self.plan.files}
        known = relative_paths((claim.path for claim in answer.claims), files, "", is_exact=True)
        for claim in answer.claims:
            file = files.get(known.get(claim.path, claim.path))
            if file and (placed := _placed(claim, file, packet)):
                category = claim.category or infer_category(claim.message, file.path, "")
                own = {"reviewer": self.name, "model": self._model, "step": key}
                self.claims.append(
                    self._weighed(placed.model_copy(update={**own, "category": category}))
                )
            else:
                dropped = {"body": claim.message, "result": "It points outside the diff."}
                self._log(EventKind.DROPPED, subject=_where(claim), **dropped)

    def _weighed(self, claim: Claim) -> Claim:
        """The claim, with its confidence adjusted by the team's past verdicts."""
        tally = self.plan.situation.tallies.get((self.name, str(claim.category)))
        if not tally or claim.confidence is None:
            return claim
        if (confidence := adjusted(claim.confidence, tally)) != claim.confidence:
            why = (
                f"Confidence went from {claim.confidence:g} to {confidence:g}, because the team "
                f"accepted {tally.accepted} of {tally.decided} {claim.category} findings by "
                f"{self.name}."
            )
            self._log(EventKind.TEXT, subject=_where(claim), body=f"{claim.message}\n\n{why}")
        return claim.model_copy(update={"confidence": confidence})

    @property
    def _model(self) -> str:
        return self.plan.reviewers[self.name].model

    def _log(self, kind: EventKind, **fields: Any) -> str:
        self.steps.append(step(kind, **{"title": self.name, "model": self._model, **fields}))
        return self.steps[-1].key

    def _log_lookups(self, reply: Reply) -> None:
        for one in reply.lookups:
            title = f"{self.name}: {one.tool}"
            self._log(EventKind.TOOL_CALL, title=title, body=one.arguments, result=one.result)

    def _fail(self, cause: str, **cost: Any) -> None:
        self.failures.append(redact(f"{self.name}: {cause}"))
        self._log(EventKind.ERROR, body=self.failures[-1], **cost)


def _cost(reply: Reply) -> dict[str, Any]:
    return reply.model_dump(include={"tokens_in", "tokens_out", "duration_ms"})


def _where(claim: Claim) -> str:
    return f"{claim.path}:{claim.line_start or 0}"


def _placed(claim: Claim, file: ChangedFile, packet: Packet) -> Claim | None:
    """The claim, limited to lines that the model was shown. None if it has no such lines.

    Lines in the diff are preferred to the context lines around it.
    """
    if not (first := claim.line_start):
        return claim.model_copy(update={"path": file.path, "line_end": None, "replacement": ""})
    last = max(first, claim.line_end or 0)
    shown = packet.shown.get(file.path, {})
    if numbers := file.within(first, last):
        code = file.code(numbers[0], numbers[-1])
    else:
        numbers = [n for n in range(first, min(last, first + MAX_CODE_LINES) + 1) if n in shown]
        code = "\n".join(shown[number] for number in numbers)[:MAX_CODE_CHARS]
    if not numbers:
        return None
    replacement = claim.replacement.removesuffix("\n")
    was_read = sum(number in shown for number in numbers) == last - first + 1
    is_usable = was_read and MARK not in replacement and replacement != code
    lines = {"line_start": numbers[0], "line_end": numbers[-1], "code": code}
    return claim.model_copy(
        update={**lines, "path": file.path, "replacement": replacement if is_usable else ""}
    )
