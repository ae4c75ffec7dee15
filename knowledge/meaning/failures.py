"""Remember why embedding last failed, in a file that every process on this machine can read."""

import time
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

# After a failure, nothing is tried again for this long.
PAUSE_SECONDS = 60


class Failure(StrEnum):
    """Which activity failed. The value is the name of the file that holds the reason."""

    FILLING = "filling.failed"
    SEARCHING = "searching.failed"

    def record(self, folder: Path, reason: str) -> None:
        # The reason may be that the disk is full.
        with suppress(OSError):
            (folder / self).write_text(reason)

    def clear(self, folder: Path) -> None:
        with suppress(OSError):
            (folder / self).unlink()

    def reason(self, folder: Path) -> str:
        try:
            return (folder / self).read_text(errors="replace")
        except OSError:
            return ""

    def is_recent(self, folder: Path) -> bool:
        try:
            return abs(time.time() - (folder / self).stat().st_mtime) < PAUSE_SECONDS
        except OSError:
            return False
