"""The callback through which long work reports its progress to a terminal or a page."""

from typing import Protocol


class Progress(Protocol):
    """A function that receives the name of the current step, and how much of it is done."""

    def __call__(self, step: str, done: int = 0, total: int = 0) -> None:
        """Report a step's progress. A total of 0 means that the amount of work is not known."""


def silent(step: str, done: int = 0, total: int = 0) -> None:
    """A `Progress` that does nothing."""
