"""What a forge must do. Its answers stay raw: they are stored, and `formats.threads` reads them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from reviews.gateways.http import Http

Json = dict[str, Any]


@dataclass(frozen=True)
class Activity:
    """One page of what changed."""

    requests: list[Json]
    touched: set[int]
    """Requests that changed in some way."""
    commented: set[int]
    """Requests that are known to have comments."""
    reached: datetime | None
    """Everything up to this time has now been listed."""


@dataclass(frozen=True)
class CiArchive:
    id: int
    name: str
    commit: str
    branch: str
    load: Callable[[], tuple[bytes, int | None]]
    """Gives the zip file, and the pull request that it was made for."""


class Forge(Http, ABC):
    @abstractmethod
    def check(self, project: str = "") -> str:
        """Prove that the credentials work, in a few words."""

    def check_requests(self, project: str) -> None:
        """Prove that the pull requests can be listed, which takes more than seeing the project."""
        next(self.requests_since(project, datetime.now(UTC)))

    @abstractmethod
    def requests_since(self, project: str, since: datetime | None) -> Iterator[Activity]: ...

    def comments_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        """For a forge on which editing a comment does not touch its request."""
        return iter(())

    @abstractmethod
    def threads(self, project: str, number: int, url: str) -> Json:
        """All of one request's threads, with their reactions and resolution."""

    @abstractmethod
    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        """The unexpired CI artifacts with these names, whether their jobs passed or not."""

    @abstractmethod
    def propose(self, project: str, branch: str, base: str, title: str, body: str) -> str:
        """Open a request for the branch, or update the open one. Returns its address."""


def time_of(item: Json, key: str = "updated_at") -> datetime:
    return datetime.fromisoformat(item[key]).astimezone(UTC)


def only(item: Json, *keys: str) -> Json:
    return {key: item[key] for key in keys if key in item}
