"""The interface for fetching from a forge. Each forge's folder has one `Forge`.

A client returns the forge's raw JSON. A sync stores that, and the forge's reader then parses it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote

from reviews.domain.connections import project_path
from reviews.gateways.http import Http, ServiceError

Json = dict[str, Any]


@dataclass(frozen=True)
class Activity:
    """One page of the list of changed pull requests or comments."""

    requests: list[Json]
    touched: set[int]
    """Pull requests that changed in some way."""
    commented: set[int]
    """Pull requests that are known to have comments."""
    reached: datetime | None
    """Everything up to this time has now been listed."""


@dataclass(frozen=True)
class CiArchive:
    """A CI artifact that may hold reports. `load` downloads it."""

    id: int
    name: str
    commit: str
    branch: str
    load: Callable[[], tuple[bytes, int | None]]
    """Downloads the zip file, and returns it with its pull request's number."""


@dataclass(frozen=True)
class Project:
    """A repository as the forge lists it."""

    project: str
    """Its path, such as `acme/shop`."""
    clone_url: str
    """On the host that the admin configured, whichever host the forge calls itself."""
    archived: bool = False
    fork: bool = False
    private: bool = False
    empty: bool = False
    id: str = ""
    """The forge's own ID, which stays the same when the project is renamed."""


class Forge(Http, ABC):
    """The API client of one connection."""

    secret = ""
    web_url = ""

    def token(self) -> str:
        """The current token for API calls and for git."""
        return self.secret

    @abstractmethod
    def check(self, project: str = "") -> str:
        """Test the credentials, and return a short message that says what worked."""

    def check_requests(self, project: str) -> None:
        """Prove that the pull requests can be listed, which takes more than seeing the project."""
        next(self.requests_since(project, datetime.now(UTC)))

    def projects(self, owner: str = "") -> list[Project]:
        """List the projects of an organisation, a group with its subgroups, or a user.

        With no owner, list all that the token's user is a member of, or that an App is installed
        on.
        """
        raise ServiceError(f"{self.service} cannot list projects.", 400)

    def request(self, project: str, number: int) -> Json:
        """Fetch one pull request, in the form that `requests_since` gives."""
        raise ServiceError(f"{self.service} cannot give a single request.", 400)

    @abstractmethod
    def requests_since(self, project: str, since: datetime | None) -> Iterator[Activity]: ...

    def comments_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        """List changed line comments, if editing one does not update its pull request."""
        return iter(())

    def conversation_since(self, project: str, since: datetime) -> Iterator[Activity]:
        """List changed conversation comments, for the same reason as `comments_since`."""
        return iter(())

    @abstractmethod
    def threads(self, project: str, number: int, url: str, head: str = "") -> Json:
        """Fetch all the comments of one pull request. `head` is its last commit, if known."""

    @abstractmethod
    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        """The unexpired CI artifacts that match these names, whether their jobs passed or not."""

    @abstractmethod
    def propose(self, project: str, branch: str, base: str, title: str, body: str) -> str:
        """Open a pull request for the branch, or update the open one. Returns its URL."""

    def project(self, path: str, id: object = None, **facts: bool) -> Project:
        path = project_path(path, has_subgroups=True)
        return Project(path, f"{self.web_url}/{path}.git", id=str(id or path), **facts)

    def owned_by(self, owner: str, as_group: str, as_user: str, **params: Any) -> list[Json]:
        """List an owner's projects. A name may be a group's or a user's, so both are tried."""
        name = quote(owner.strip("/. "), safe="")
        for path, given in (as_group, params), (as_user, {}):
            try:
                return self.items(path.format(name), **given)
            except ServiceError as error:
                if error.status != 404:
                    raise
        said = f"{self.service} answered 404. It shows these credentials no organisation {owner}."
        raise ServiceError(said, 404)

    def items_if_there(self, path: str) -> list[Json]:
        """Fetch a list that belongs to a comment. Empty if the comment has just been deleted."""
        try:
            return self.items(path)
        except ServiceError as error:
            if error.status != 404:
                raise
        return []


def newer_than(
    since: datetime | None, pages: Iterable[list[Json]]
) -> Iterator[tuple[list[Json], datetime | None]]:
    """Yield the items changed since `since`, page by page, from a list that is sorted newest first.

    In that order, an item that changes meanwhile hides no other. The last value has no items, and
    gives the time of the newest change.
    """
    newest = None
    for page in pages:
        fresh = [item for item in page if not since or time_of(item) >= since]
        newest = newest or max(map(time_of, fresh), default=None)
        yield fresh, None
        if len(fresh) < len(page):
            break
    yield [], newest


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def is_named(name: str, names: Collection[str]) -> bool:
    """Whether a name matches any of these patterns.

    Only `*` and `?` are wildcards, because the names of GitLab's matrix jobs have brackets.
    """
    return any(fnmatchcase(name, wanted.replace("[", "[[]")) for wanted in names)


def stamp(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if time else None


def with_login(item: Json, *keys: str) -> Json:
    """Copy these keys of an API item, and only the identity of its user."""
    return only(item, *keys) | {"user": only(item.get("user") or {}, "login", "type")}


def time_of(item: Json, key: str = "updated_at") -> datetime:
    return datetime.fromisoformat(item[key]).astimezone(UTC)


def only(item: Json, *keys: str) -> Json:
    return {key: item[key] for key in keys if key in item}
