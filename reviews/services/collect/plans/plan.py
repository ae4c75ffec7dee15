"""The interface of an import plan, and the two exceptions that interrupt one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.services.collect.plans.staging import Staging


class Overtaken(Exception):
    """Another writer changed the data that the plan was made from, so it must be made again."""


class Busy(UserError):
    """The plan cannot be carried out until a large import of the repository has ended."""

    def __init__(self) -> None:
        super().__init__("A large file of this repository is being read. Try again after that.")


class Work(NamedTuple):
    """Items to write, with the function that writes one batch of them.

    The items are computed outside any transaction, and each batch is written inside one.
    """

    items: Iterable[Any]
    write: Callable[[list[Any]], object]


class Plan:
    """The database changes for one import, worked out in advance so that transactions stay short.

    Creating a plan only reads. `carrying.carry_out` then writes it, at most once.
    """

    size = 0
    """How many findings, comments and steps it writes."""

    @contextmanager
    def guarded(self, staging: Staging | None) -> Iterator[None]:
        """Wrap each of the plan's transactions. At the start it may raise `Overtaken` or `Busy`."""
        yield

    def additions(self, staging: Staging | None) -> list[Work]:
        """List the work that adds rows.

        With `staging` they are hidden, and can be safely deleted.
        """
        return []

    def updates(self, staging: Staging | None) -> list[Work]:
        """List the work that changes visible rows, starting with changes that affect a rate.

        If only some of it gets written, a new plan must write the rest.
        """
        return []

    def begin(self) -> None:
        """Runs in the transaction that reveals the additions, if they were hidden."""

    def finish(self) -> None:
        """Runs in the last transaction."""
