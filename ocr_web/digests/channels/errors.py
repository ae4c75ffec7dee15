"""The error for a digest that was not delivered, which also says whether to retry."""

from enum import Enum, auto

from reviews.domain.errors import UserError


class Answer(Enum):
    """What a failed attempt means for the next one."""

    LATER = auto()
    """The digest was not accepted, and a retry may succeed."""
    NEVER = auto()
    """The digest was refused, and a retry would be too."""
    NONE = auto()
    """The digest was sent and no answer came, so it may have arrived."""


class NotSent(UserError):
    """A digest was not delivered, or may not have been. The message is shown to its subscriber."""

    def __init__(self, message: str, answer: Answer) -> None:
        super().__init__(message)
        self.answer = answer
