"""The part of a review's result that is stored for its summary comment."""

from reviews.domain.fields import Record


class Overview(Record):
    """What the summary says besides the findings. It is stored in `BotRun.overview`."""

    summary: str = ""
    """The model's summary of the whole change."""
    update: str = ""
    """The model's summary of the latest push, when only that push was sent."""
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
    """Why the review is incomplete. Unlike `BotRun.problems`, these are safe to post."""
    fail_on: str = ""
    has_policy: bool = False
