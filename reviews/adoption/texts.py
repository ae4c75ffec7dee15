"""Read reviewers' config files from a clone, and remove the parts that ocr-web published."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from reviews.adoption.models import ConfigChange
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_PATH_CHARS
from reviews.domain.redaction import redact
from reviews.formats.source_file import decode
from reviews.formats.targets.blocks import with_block
from reviews.formats.targets.settings_file import RECORD, UNREADABLE, SettingsFile
from reviews.gateways.git import objects
from reviews.models import Repository
from reviews.queries.clones import existing_clone


class Text(NamedTuple):
    """A file's text, or the reason why it could not be read."""

    text: str = ""
    fault: str = ""
    """Why there is no text."""


def clone_of(repo: Repository) -> Path:
    if clone := existing_clone(repo):
        return clone
    raise UserError(_("This machine has no clone of %s. Sync the repository first.") % repo.name)


def read_texts(clone: Path, files: Iterable[ConfigChange], room: int) -> dict[str, Text]:
    """Read the files, with secrets masked, keyed by blob ID.

    The smallest files are read first, up to `room` bytes in all.
    """
    links = {file.blob: file.is_link for file in files}
    found = objects.look_up(clone, links, "blob")
    texts = dict.fromkeys(links, Text(fault=_("The git source does not have this file's content.")))
    wanted, left = [], room
    for blob in sorted(found.values(), key=lambda blob: blob.size):
        if (left := left - blob.size) >= 0:
            wanted.append(blob)
        else:
            said = _(
                "The file is %(size)s KiB, and ocr-web reads at most %(most)s KiB of files at once."
            )
            sizes = {"size": f"{-(-blob.size // 1024):,}", "most": f"{room // 1024:,}"}
            texts[blob.sha] = Text(fault=said % sizes)
    for sha, data in objects.contents(clone, wanted):
        texts[sha] = _link(data) if links[sha] else _text(data)
    return texts


def _link(data: bytes) -> Text:
    path = data[:MAX_PATH_CHARS].decode(errors="replace")
    return Text(fault=_("It is a link to %s, and links are not followed.") % path)


def _text(data: bytes) -> Text:
    try:
        text = decode(data)
    except UserError as error:
        return Text(fault=str(error))
    return Text(fault=_("It is not a text file.")) if "\0" in text else Text(redact(text))


def teams_part(path: str, text: str) -> str:
    """The file without what ocr-web published into it. A broken file is returned whole."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if path.endswith(".md"):
        return with_block(text, "")
    try:
        return SettingsFile(path, text).with_ours({}) if RECORD in text else text
    except UNREADABLE:
        return text
