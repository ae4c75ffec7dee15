"""What working out an amendment gives: its counts, and the writes that would bring it about."""

from collections.abc import Collection

from reviews.domain.fields import Record
from reviews.domain.findings.uploads import Effects
from reviews.services.collect.plans.plan import Work


class Reach(Record):
    """What an amendment concerns. It is stored, because a half-changed history no longer says."""

    changed: tuple[int, ...] = ()
    """The uploads that are corrected or deleted, and that had been read."""
    gone: tuple[int, ...] = ()
    """The uploads that are deleted."""
    files: tuple[int, ...] = ()
    """The files whose runs are taken back. There are none for a dump of threads."""
    ids: tuple[str, ...] = ()
    """The findings that are matched again, or the threads that are read again."""
    merges: dict[int, str] = {}
    """A digest of whether and how each of a dump's pull requests was merged."""


class Replay:
    """Making one only reads, and takes no lock. This one is for a file that was never read.

    One that is made from the `reach` of another, after some of that one's writes, does the rest.
    """

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self.effects = Effects()
        self.size = 0
        """How many findings, comments, runs and steps it writes or deletes."""
        self.doomed: Collection[str] = ()
        """The findings to hide at the start, and to delete at the end."""

    def begin(self) -> None:
        """Runs in the transaction that hides the doomed findings."""

    def works(self) -> list[Work]:
        return []
