"""Read commits, trees and files out of a clone, many for each git process."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reviews.domain.fields import storable
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.redaction import redact
from reviews.gateways.git.process import GitError, run, stream


class Object(NamedTuple):
    """The SHA and size of a git object."""

    sha: str
    size: int


def look_up(clone: Path, names: Iterable[str], kind: str) -> dict[str, Object]:
    """Look up names (a SHA, or `SHA:path`), and return those that are objects of that kind."""
    asked = [name for name in dict.fromkeys(names) if "\n" not in name and "\r" not in name]
    answers = run(clone, "cat-file", "--batch-check", lines=asked).split("\n") if asked else []
    found = {}
    for name, answer in zip(asked, answers, strict=False):
        match answer.split(" "):
            case [sha, found_kind, size] if found_kind == kind and size.isdigit():
                found[name] = Object(sha, int(size))
    return found


def contents(clone: Path, blobs: Iterable[Object]) -> Iterator[tuple[str, bytes]]:
    """Each blob's SHA and bytes, one at a time."""
    asked = list(blobs)
    if not asked:
        return
    with stream(clone, "cat-file", "--batch", lines=(blob.sha for blob in asked)) as output:
        for blob in asked:
            output.readline()
            yield blob.sha, output.read(blob.size)
            output.read(1)


def texts(clone: Path, names: Iterable[str]) -> dict[str, str]:
    """Read files by `SHA:path`, with secrets removed. Missing and oversized files are left out."""
    return dict(each_text(clone, names))


def each_text(clone: Path, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """What `texts` gives, with one file in memory at a time."""
    named: dict[Object, list[str]] = defaultdict(list)
    for name, blob in look_up(clone, filter(None, names), "blob").items():
        if blob.size <= MAX_SOURCE_BYTES:
            named[blob].append(name)
    for (_, data), its_names in zip(contents(clone, named), named.values(), strict=True):
        text = redact(storable(data.decode("utf-8-sig", "replace"))).replace("\r\n", "\n")
        yield from ((name, text) for name in its_names)


def tree(clone: Path, commit: str) -> dict[str, str]:
    """Every path in a commit, with its blob's SHA."""
    listing = run(clone, "ls-tree", "-r", "-z", "--full-tree", commit)
    rows = (row.split("\t", 1) for row in listing.split("\0") if row)
    return {path: about.rsplit(" ", 1)[1] for about, path in rows}


def raise_if_damaged(clone: Path, sha: str) -> None:
    """Raise an error if an object is missing because the clone is damaged.

    A look-up alone cannot tell that from an object that a partial clone never fetched.
    """
    try:
        run(clone, "cat-file", "-t", sha)
    except GitError as error:
        if re.search("corrupt|inflate|unable to unpack", str(error)):
            raise
