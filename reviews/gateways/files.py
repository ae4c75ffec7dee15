"""Read a file that the user names on the command line."""

import sys
from pathlib import Path

from reviews.domain.errors import UnreadableFile
from reviews.domain.limits import MAX_FILE_BYTES


def in_work_tree(name: str) -> str:
    """Return the file's path within its git work tree, or the given name if it is in none."""
    path = Path(name).parent.resolve() / Path(name).name
    top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return path.relative_to(top).as_posix() if top and name != "-" else name.removeprefix("./")


def read_bytes(name: str) -> bytes:
    """Read a file, or standard input for `-`. One byte over the limit is read, to detect excess."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(f"{name} cannot be read: {error.strerror}.") from error
