"""A file that the user names on the command line."""

import sys
from pathlib import Path

from reviews.domain.errors import UnreadableFile
from reviews.domain.limits import MAX_FILE_BYTES


def in_work_tree(name: str) -> str:
    """The file's path from the top of the git work tree that it is in. Else the name as given."""
    path = Path(name).parent.resolve() / Path(name).name
    top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return path.relative_to(top).as_posix() if top and name != "-" else name.removeprefix("./")


def read_bytes(name: str) -> bytes:
    """`-` is standard input. One byte past the limit is read, so that the excess shows."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(f"{name} cannot be read: {error.strerror}.") from error
