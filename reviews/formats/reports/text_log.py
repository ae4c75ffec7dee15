"""Store a trace in an unknown layout as searchable text.

Its content cannot identify it, so this is the only format that is recognised by file name.
"""

from collections.abc import Iterable, Iterator

from reviews.domain.fields import storable
from reviews.domain.findings.identity import digest_of_pieces
from reviews.domain.findings.records import Event, EventKind, RunRecord
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile

NAME = "text-log"
PIECE_CHARS = 20_000


def recognises(file: SourceFile) -> bool:
    # NUL alone does not make a file binary: a crash or a rotation leaves runs of it in a log.
    is_binary = b"\0" in file.data and file.miscoded
    name = file.name.lower().rpartition("/")[2]
    return (name.endswith(".log") or "agent-trace" in name) and not is_binary


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    events = []
    for index, piece in enumerate(_pieces(map(storable, _stripped(file.pieces())))):
        events.append(Event(key=str(index), kind=EventKind.TEXT, body=piece))
        problems.allowance.keep(events[-1])
    key = f"log-{digest_of_pieces(event.body for event in events)}"
    return [RunRecord(key=key, tool="agent-trace", events=tuple(events))]


def _stripped(parts: Iterable[str]) -> Iterator[str]:
    """The text, less the white space at its two ends."""
    blank: list[str] = []
    for part in parts:
        part = part if blank else part.lstrip()
        if said := part.rstrip():
            yield from (*blank, said)
            blank = [part[len(said) :]]
        elif blank:
            blank.append(part)


def _pieces(parts: Iterable[str]) -> Iterator[str]:
    text = ""
    for part in parts:
        text, start = text + part, 0
        while (end := start + PIECE_CHARS) < len(text):
            end = text.rfind("\n", start + PIECE_CHARS // 2, end) + 1 or end
            yield text[start:end]
            start = end
        text = text[start:]
    if text:
        yield text
