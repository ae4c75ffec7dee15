"""The base class for working out what an amendment changes."""

from collections.abc import Collection

from reviews.domain.fields import Record
from reviews.domain.findings.uploads import Effects
from reviews.services.collect.plans.plan import Work


class Reach(Record):
    """The files and findings that an amendment affects.

    It is stored, because it cannot be worked out again once the history is half changed.
    """

    changed: tuple[int, ...] = ()
    """The uploads that are corrected or deleted, and that had been read."""
    gone: tuple[int, ...] = ()
    """The uploads that are deleted."""
    files: tuple[int, ...] = ()
    """The files whose runs are undone. There are none for a dump of threads."""
    ids: tuple[str, ...] = ()
    """The findings that are matched again, or the threads that are read again."""
    merges: dict[int, str] = {}
    """A digest of whether and how each of a dump's pull requests was merged."""


class Replay:
    """Works out what the history would be with an upload removed or corrected.

    It gives the counts for a preview, and the writes that make the change. Creating one only reads,
    and takes no lock. To resume an interrupted amendment, create one from the stored `reach`. This
    base class changes nothing, which is right for a file that was never imported.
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
