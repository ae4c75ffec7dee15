"""Tell which changes of a diff the reviewers have not been sent yet.

Changed lines are compared by their text and never by commit or line number, so a rebase, a squash
or a merge of the base branch brings nothing new.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import compress, starmap

from reviews.domain.findings.identity import digest
from reviews.domain.review.change import ChangedFile, Line
from reviews.gateways.git.lines import edits_between

_HASH_CHARS = 8


def trace_of(file: ChangedFile) -> str:
    """What is kept of a file's changes once they are reviewed."""
    return " ".join(_hashes(file))


def partial_trace_of(file: ChangedFile, new: Container[int], sent: Container[int]) -> str:
    """For a file of which one review could hold only the lines `sent`."""

    def is_reviewed(place: int, line: Line) -> bool:
        around = [place] if line.number else [place or 1, place + 1]
        return place not in new or all(number in sent for number in around)

    return " ".join(compress(_hashes(file), starmap(is_reviewed, file.changes())))


def news_in(files: Iterable[ChangedFile], seen: Mapping[str, str]) -> dict[str, set[int]]:
    """For each file that has any, the places of its new changes."""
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
    """Taking a change back is news too, and is shown by the changes on both sides of it."""
    found: set[int] = set()
    for edit in edits_between(old, new):
        indexes = edit.new or range(max(0, edit.new.start - 1), edit.new.start + 1)
        found.update(places[indexes.start : indexes.stop])
    return found


def _hashes(file: ChangedFile) -> Iterator[str]:
    """The first line of a block is hashed with the line above, so that moving it is a change."""
    for hunk in file.hunks:
        above = ""
        for line in hunk.lines:
            if line.sign != " ":
                yield digest(above, line.sign, line.text)[:_HASH_CHARS]
            above = line.text if line.sign == " " else ""
