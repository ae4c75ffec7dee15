"""A trace in a layout that we do not know, kept as searchable text.

Nothing in such a file says what it is, so this one format goes by the name.
"""

import re
from collections.abc import Iterator

from reviews.domain.fields import storable
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Event, EventKind, RunRecord
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile

NAME = "text-log"
PIECE_CHARS = 20_000


def recognises(file: SourceFile) -> bool:
    # NUL alone does not make a file binary: a crash or a rotation leaves runs of it in a log.
    is_binary = "\0" in file.text and file.miscoded
    return bool(re.search(r"(?i)\.log$|agent-trace[^/]*$", file.name)) and not is_binary


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    text = storable(file.text.strip())
    events = [
        Event(key=str(index), kind=EventKind.TEXT, body=piece)
        for index, piece in enumerate(_pieces(text))
    ]
    return [RunRecord(key=f"log-{digest(text)}", tool="agent-trace", events=tuple(events))]


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PIECE_CHARS
        if end < len(text):
            end = text.rfind("\n", start + PIECE_CHARS // 2, end) + 1 or end
        yield text[start:end]
        start = end
