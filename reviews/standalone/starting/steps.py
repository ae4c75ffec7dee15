"""Write one file without ever replacing one, and record what happened."""

import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Action(StrEnum):
    """What `init` did about a file, in the word that it prints."""

    WROTE = "wrote"
    WOULD_WRITE = "would write"
    KEPT = "kept"
    SKIPPED = "skipped"
    FAILED = "failed"


class Step(NamedTuple):
    """What `init` did about one file, for its output."""

    what: str
    path: Path
    action: Action
    detail: str = ""

    @property
    def is_new(self) -> bool:
        return self.action in (Action.WROTE, Action.WOULD_WRITE)


class NewFile(NamedTuple):
    """A file that `init` creates unless it already exists."""

    what: str
    path: Path
    text: str
    detail: str = ""
    permissions: int = 0o666

    def write(self, is_dry_run: bool) -> Step:
        if os.path.lexists(self.path):
            return Step(self.what, self.path, Action.KEPT, "It was already there.")
        try:
            if not is_dry_run:
                self._create()
        except OSError as error:
            cause = f"{error.filename or self.path} cannot be written: {error.strerror}."
            return Step(self.what, self.path, Action.FAILED, cause)
        action = Action.WOULD_WRITE if is_dry_run else Action.WROTE
        return Step(self.what, self.path, action, self.detail)

    def _create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        handle = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, self.permissions)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(self.text.encode(errors="surrogateescape"))
        except OSError:
            # The next run would keep the half that was written.
            self.path.unlink()
            raise
