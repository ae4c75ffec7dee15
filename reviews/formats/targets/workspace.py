"""An in-memory view of a repository's files, in which the targets make their changes."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.translation import gettext as _
from reviews.formats.targets.blocks import BEGIN, END, Block, with_block
from reviews.formats.targets.settings_file import RECORD, UNREADABLE, SettingsFile

__all__ = ["BEGIN", "END", "Block", "Workspace", "with_block"]


class Workspace:
    """Reads files from a commit, and collects the changed texts and the notes for a publication."""

    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        self.paths, self._read = paths, read
        self.changes: dict[str, str] = {}
        """The new text of each changed file. An empty one is deleted."""
        self.notes: list[str] = []
        self._settings: dict[str, SettingsFile] = {}

    def text(self, path: str) -> str:
        return self._read(path) if path in self.paths else ""

    def write(self, path: str, text: str) -> None:
        if text != self.text(path):
            self.changes[path] = text

    def write_block(self, path: str, block: str) -> None:
        self.write(path, with_block(self.text(path), block))

    def has_written(self, path: str, key: str) -> bool:
        """Whether an earlier publication set this key of a settings file."""
        with _reading(path):
            return RECORD in self.text(path) and key in self._opened(path).record

    def their_value(self, path: str, dotted: str) -> Any:
        """What the team set at this key. None if nothing, or if the file cannot be read."""
        try:
            value: Any = self._opened(path).theirs
        except UNREADABLE:
            return None
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _opened(self, path: str) -> SettingsFile:
        if path not in self._settings:
            self._settings[path] = SettingsFile(path, self.text(path))
        return self._settings[path]

    def write_settings(self, path: str, wanted: dict[str, Any]) -> dict[str, Any]:
        """Replace our settings in a file. `wanted` has dotted keys. Returns the team's own
        settings.
        """
        wanted = {key: value for key, value in wanted.items() if value not in (None, "", [])}
        if not wanted and RECORD not in self.text(path):
            return {}
        try:
            with _reading(path):
                settings = self._opened(path)
                self.write(path, settings.with_ours(wanted))
        except UserError:
            self.notes.append(
                _("%s cannot be read, so ocr-web's settings in it stay as they are.") % path
            )
            raise
        return settings.theirs


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise UserError(f"{path} cannot be read, so nothing was changed: {error}") from error
