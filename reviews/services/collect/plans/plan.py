"""What every plan offers to `carry_out`, and the two ways in which one can be stopped."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.services.collect.plans.staging import Staging


class Overtaken(Exception):
    """Another writer has changed what the plan rests on, so it has to be made again."""


class Busy(UserError):
    """The plan cannot be carried out until a large import of the repository has ended."""

    def __init__(self) -> None:
        super().__init__("A large file of this repository is being read. Try again after that.")


class Work(NamedTuple):
    """The items are drawn outside any transaction. Some at a time are written inside one."""

    items: Iterable[Any]
    write: Callable[[list[Any]], object]


class Plan:
    """Making a plan only reads. Each plan is carried out once at most."""

    size = 0
    """How many findings, comments and steps it writes."""

    @contextmanager
    def guarded(self, staging: Staging | None) -> Iterator[None]:
        """Surrounds each of its transactions, and raises `Overtaken` or `Busy` at the start."""
        yield

    def additions(self, staging: Staging | None) -> list[Work]:
        """New rows. With a `staging` they are hidden, and can be deleted without a trace."""
        return []

    def updates(self, staging: Staging | None) -> list[Work]:
        """Changes to rows that people can see. Those that move a rate come first.

        A plan that is made after only some of these were written must write the rest.
        """
        return []

    def begin(self) -> None:
        """Runs in the transaction that reveals the additions, if they were hidden."""

    def finish(self) -> None:
        """Runs in the last transaction."""
