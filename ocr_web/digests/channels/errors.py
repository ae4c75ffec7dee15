"""Why a digest did not go out, and what that means for trying again."""

from enum import Enum, auto

from reviews.domain.errors import UserError


class Answer(Enum):
    LATER = auto()
    """It was surely not taken, and may be if it is sent again."""
    NEVER = auto()
    """It was refused, and would be again."""
    NONE = auto()
    """It was handed over and no answer came, so it may have arrived."""


class NotSent(UserError):
    def __init__(self, message: str, answer: Answer) -> None:
        super().__init__(message)
        self.answer = answer
