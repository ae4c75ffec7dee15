"""The verdicts that a person gave lately, so that Undo can take back those of the page in view."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from django.http import HttpRequest
from django.urls import reverse

from reviews.web.actions import local_address

UNDO_DEPTH = 20
_SESSION_KEY = "verdicts"


class Step(NamedTuple):
    key: str
    ids: list[str]
    place: str = ""
    """The page that it was given on, or the queue from which that page was opened."""


def remember(request: HttpRequest, key: str, ids: list[str], address: str) -> None:
    forget(request, key, ids)
    steps = [*_steps(request), Step(key, ids, _place(address))]
    request.session[_SESSION_KEY] = steps[-UNDO_DEPTH:]


def forget(request: HttpRequest, key: str, ids: list[str]) -> None:
    """A step stays for those of its findings that are not named."""
    steps = (
        step._replace(ids=[one for one in step.ids if step.key != key or one not in ids])
        for step in _steps(request)
    )
    request.session[_SESSION_KEY] = [step for step in steps if step.ids]


def latest(request: HttpRequest, address: str = "") -> Step | None:
    """The last one on this page or, with no address, anywhere."""
    steps = [step for step in _steps(request) if not address or step.place == _place(address)]
    return steps[-1] if steps else None


def queue_before(request: HttpRequest) -> str:
    """The triage queue that led to this page, if one did. Back leads there, and so does Undo."""
    address = local_address(request.headers.get("Referer", ""))
    return address if address.partition("?")[0] == reverse("triage") else ""


def _steps(request: HttpRequest) -> list[Step]:
    return [Step(*stored) for stored in request.session.get(_SESSION_KEY, [])]


def _place(address: str) -> str:
    """The same for every way of writing one page's address."""
    path, _, query = address.partition("?")
    return f"{path}?{urlencode(sorted(set(parse_qsl(query)) - {('page', '1')}))}"
