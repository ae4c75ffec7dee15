"""A repository's files, as a target changes them. Each file records which part of it is ours."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from reviews.domain.errors import UserError
from reviews.formats.targets.blocks import BEGIN, END, Block, with_block
from reviews.formats.targets.settings_file import RECORD, UNREADABLE, SettingsFile

__all__ = ["BEGIN", "END", "Block", "Workspace", "with_block"]


class Workspace:
    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        self.paths, self._read = paths, read
        self.changes: dict[str, str] = {}
        """The new text of each changed file. An empty one is deleted."""
        self.notes: list[str] = []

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
            text = self.text(path)
            return RECORD in text and key in SettingsFile(path, text).record

    def write_settings(self, path: str, wanted: dict[str, Any]) -> dict[str, Any]:
        """`wanted` has dotted keys. Returns the settings that are not ours."""
        text = self.text(path)
        if not wanted and RECORD not in text:
            return {}
        try:
            with _reading(path):
                settings = SettingsFile(path, text)
                self.write(path, settings.with_ours(wanted))
        except UserError:
            self.notes.append(f"{path} cannot be read, so our settings in it stay as they are.")
            raise
        return settings.theirs


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise UserError(f"{path} cannot be read, so nothing was changed: {error}") from error
