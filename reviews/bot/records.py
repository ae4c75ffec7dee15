"""What a review keeps for its summary."""

from reviews.domain.fields import Record


class Overview(Record):
    summary: str = ""
    """A model's words for what the whole change does."""
    update: str = ""
    """Its words for the latest push, when only that was sent."""
    concerns: tuple[str, ...] = ()
    earlier_concerns: tuple[str, ...] = ()
    """From the reviews of earlier pushes, so they may no longer hold."""
    risks: tuple[tuple[str, str], ...] = ()
    """The path of each file that a person should look at, with the reason."""

    files: int = 0
    added: int = 0
    removed: int = 0

    notes: tuple[str, ...] = ()
    """What was left out on purpose."""
    gaps: tuple[str, ...] = ()
    """Why the review is not whole. Unlike the run's problems, these may be said in public."""
    fail_on: str = ""
    has_policy: bool = False
