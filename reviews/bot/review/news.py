"""Find the changed lines of a diff that have not been reviewed yet, here called "news".

Lines are compared by a hash of their text, never by commit or line number. So a rebase, a squash or
a merge of the base branch adds nothing to review.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import compress, starmap

from reviews.domain.findings.identity import digest
from reviews.domain.review.change import ChangedFile, Line
from reviews.gateways.git.lines import edits_between

_HASH_CHARS = 8


def trace_of(file: ChangedFile) -> str:
    """The hashes of a file's changed lines, to store once the file has been reviewed."""
    return " ".join(_hashes(file))


def partial_trace_of(file: ChangedFile, new: Container[int], sent: Container[int]) -> str:
    """Like `trace_of`, for a file of which only the lines in `sent` fitted into the review."""

    def is_reviewed(place: int, line: Line) -> bool:
        around = [place] if line.number else [place or 1, place + 1]
        return place not in new or all(number in sent for number in around)

    return " ".join(compress(_hashes(file), starmap(is_reviewed, file.changes())))


def news_in(files: Iterable[ChangedFile], seen: Mapping[str, str]) -> dict[str, set[int]]:
    """The positions of the unreviewed changes, for each file that has any."""
    traces = {file.path: (file, trace_of(file)) for file in files}
    renamed = {trace for path, trace in seen.items() if path not in traces}
    news = {}
    for path, (file, trace) in traces.items():
        if not trace or trace == seen.get(path) or (path not in seen and trace in renamed):
            continue
        places = [place for place, _ in file.changes()]
        old = seen.get(path) or seen.get(file.old_path)
        news[path] = _new_among(places, old.split(), trace.split()) if old else set(places)
    return {path: places for path, places in news.items() if places}


def _new_among(places: list[int], old: list[str], new: list[str]) -> set[int]:
    """The positions whose hashes are new. A reverted line marks the changes on both sides of it."""
    found: set[int] = set()
    for edit in edits_between(old, new):
        indexes = edit.new or range(max(0, edit.new.start - 1), edit.new.start + 1)
        found.update(places[indexes.start : indexes.stop])
    return found


def _hashes(file: ChangedFile) -> Iterator[str]:
    """One hash for each changed line.

    The first line of a block is hashed with the line above it, so that moving the block is a
    change.
    """
    for hunk in file.hunks:
        above = ""
        for line in hunk.lines:
            if line.sign != " ":
                yield digest(above, line.sign, line.text)[:_HASH_CHARS]
            above = line.text if line.sign == " " else ""
