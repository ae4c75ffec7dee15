"""Call the judge's model, with a cache of its answers and a back-off after failures."""

from datetime import timedelta

from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.domain.wording import counted
from reviews.gateways.chat import Endpoint
from reviews.gateways.http import ServiceError, Unreachable
from reviews.judge.questions import MAX_NAME_CHARS, Question
from reviews.models import Opinion, Repository

MAX_FAILURES_IN_A_ROW = 5
# A question that has failed so often waits a day, then two, then four, up to about a year.
PROMPT_TRIES = 3
_MOST_DOUBLINGS = 8
# These statuses blame the endpoint, not the question: a bad key or model, no credit, a rate limit.
_ABOUT_THE_ENDPOINT = 401, 402, 404, 429


class Judge:
    """Asks the model questions during one sync of one repository, and counts calls and failures."""

    def __init__(self, repo: Repository, endpoint: Endpoint) -> None:
        self.repo, self.endpoint, self.model = repo, endpoint, endpoint.model[:MAX_NAME_CHARS]
        self.calls = 0
        self._failures: list[ServiceError] = []
        self._failures_in_a_row = 0
        self.has_stopped = False

    def answer(self, question: Question) -> str | None:
        """Return the cached answer, or ask the model.

        The result is empty if the model abstained, and None if the call failed or must wait.
        """
        key = question.key(self.endpoint.model)
        stored = self.repo.opinions.filter(key=key).first()
        if stored and not stored.failures:
            return stored.answer
        if self.has_stopped or (stored and _is_waiting(stored)):
            return None
        answer, failures = self._call(question), 0
        if answer is None:
            if self._is_down():
                return None
            failures = 1 + (stored.failures if stored else 0)
        columns = {"model": self.model, "answer": answer or "", "failures": failures}
        self.repo.opinions.update_or_create(
            key=key, defaults=columns | {"asked_at": timezone.now()}
        )
        return answer

    def report_failures(self) -> None:
        if self._failures:
            failed = counted(len(self._failures), "question")
            raise UserError(
                f"The judge did not answer {failed}, and a later sync will ask again. "
                f"{self._failures[-1]}"
            )

    def _call(self, question: Question) -> str | None:
        self.calls += 1
        try:
            said = self.endpoint.ask(question.prompt.text, question.data)
        except ServiceError as error:
            self._failures.append(error)
            self._failures_in_a_row += 1
            self.has_stopped = self._is_down() or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            return None
        self._failures_in_a_row = 0
        return "" if said.is_cut_off else question.meaning_of(said.text)

    def _is_down(self) -> bool:
        error = self._failures[-1]
        return isinstance(error, Unreachable) or error.status in _ABOUT_THE_ENDPOINT


def _is_waiting(failed: Opinion) -> bool:
    if failed.failures < PROMPT_TRIES or not failed.asked_at:
        return False
    days = 2 ** min(failed.failures - PROMPT_TRIES, _MOST_DOUBLINGS)
    return timezone.now() < failed.asked_at + timedelta(days=days)
