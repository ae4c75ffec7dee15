"""The base class of the posters: pacing, retries, and errors that name a missing permission."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

from reviews.domain.findings.threads import CommentRecord
from reviews.forges.client import Forge, Json
from reviews.forges.posting import Issue, Pace, Poster
from reviews.formats.format import Format
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile
from reviews.formats.threads.common import author_fields
from reviews.gateways.http import ServiceError, reading

Client = TypeVar("Client", bound=Forge)
Method = TypeVar("Method", bound=Callable[..., Any])


class ApiPoster(Poster, Generic[Client]):
    """A `Poster` that writes through a forge's HTTP API."""

    def __init__(self, client: Client, project: str, pace: Pace = nullcontext) -> None:
        super().__init__(project, pace)
        self.client, self._login = client, ""

    def add(self, path: str, body: Json | None = None, method: str = "POST") -> Any:
        """Send a write that must not happen twice. It is retried only after a rate limit."""
        with self.pace():
            return self.client.parsed(self.client.send(method, path, body, at_most_once=True))

    def change(self, method: str, path: str, body: Json | None = None) -> Any:
        """Send an idempotent write, which is safe to retry."""
        with self.pace():
            return self.client.parsed(self.client.send(method, path, body, repeatable=True))

    def remove(self, path: str) -> None:
        with unless(404):
            self.change("DELETE", path)


def needs(permission: str) -> Callable[[Method], Method]:
    """Decorate a poster's method with the permission that it needs.

    A 403 then names that permission, and an unexpected response raises `ServiceError`.
    """

    def decorate(method: Method) -> Method:
        @wraps(method)
        def calling(poster: ApiPoster[Any], *args: Any, **kwargs: Any) -> Any:
            try:
                with reading(poster.client):
                    return method(poster, *args, **kwargs)
            except ServiceError as error:
                if error.status != 403 or isinstance(error, MissingPermission):
                    raise
                named = MissingPermission(f"The bot needs {permission}. {error}", 403)
                named.may_have_acted = error.may_have_acted
                raise named from error

        return cast(Method, calling)

    return decorate


class MissingPermission(ServiceError):
    """The forge answered 403. The message says which permission to grant."""


@contextmanager
def unless(*statuses: int) -> Iterator[None]:
    """Suppress an error from the forge if it has one of these HTTP statuses."""
    try:
        yield
    except ServiceError as error:
        if error.status not in statuses:
            raise


def read_comments(reader: Format, snapshot: Json) -> list[CommentRecord]:
    """Parse fetched comments with the reader that a sync uses, so that the IDs are equal."""
    said: Any = reader.read(SourceFile(json.dumps(snapshot).encode()), Problems())
    return list(said.comments)


def author_of(login: str, is_bot: bool | None = None) -> str:
    """A login in the spelling that the readers store."""
    return str(author_fields(login, is_bot)["author"])


def own_id(comment: CommentRecord) -> str:
    """Return the forge's own ID of a comment, quoted for use in a URL."""
    return quote(comment.source_id.rpartition(":")[2], safe="")


def is_login(text: str) -> bool:
    """Whether the text could be a login on any forge, and so is safe in a URL's path."""
    return bool(re.fullmatch(r"\w[\w.-]*", text, re.ASCII))


def issue_of(found: Json, number: int) -> Issue | None:
    """Parse an issue. None if it is a pull request, which GitHub and Gitea also serve as issues."""
    if found.get("pull_request") or found["number"] != number:
        return None
    return Issue(title=found["title"], description=found.get("body") or "")
