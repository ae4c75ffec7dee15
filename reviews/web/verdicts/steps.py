"""Remember a person's recent verdicts in their session, so that Undo can take back the last one."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from django.http import HttpRequest
from django.urls import reverse

from reviews.web.actions import local_address

UNDO_DEPTH = 20
_SESSION_KEY = "verdicts"


class Step(NamedTuple):
    """One verdict that a person gave, to one finding or several."""

    key: str
    ids: list[str]
    place: str = ""
    """The page that it was given on, or the queue from which that page was opened."""


def remember(request: HttpRequest, key: str, ids: list[str], address: str) -> None:
    forget(request, key, ids)
    steps = [*_steps(request), Step(key, ids, _place(address))]
    request.session[_SESSION_KEY] = steps[-UNDO_DEPTH:]


def forget(request: HttpRequest, key: str, ids: list[str]) -> None:
    """Remove these findings from the step with this key. The step stays if it has others."""
    steps = (
        step._replace(ids=[one for one in step.ids if step.key != key or one not in ids])
        for step in _steps(request)
    )
    request.session[_SESSION_KEY] = [step for step in steps if step.ids]


def latest(request: HttpRequest, address: str = "") -> Step | None:
    """The person's last verdict on the page with this URL or, with no URL, on any page."""
    steps = [step for step in _steps(request) if not address or step.place == _place(address)]
    return steps[-1] if steps else None


def queue_before(request: HttpRequest) -> str:
    """The URL of the Triage page that linked to this page, or an empty string."""
    address = local_address(request.headers.get("Referer", ""))
    return address if address.partition("?")[0] == reverse("triage") else ""


def _steps(request: HttpRequest) -> list[Step]:
    return [Step(*stored) for stored in request.session.get(_SESSION_KEY, [])]


def _place(address: str) -> str:
    """Normalise a page's URL, so that the order of its parameters does not matter."""
    path, _, query = address.partition("?")
    return f"{path}?{urlencode(sorted(set(parse_qsl(query)) - {('page', '1')}))}"
