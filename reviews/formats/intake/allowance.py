"""Track the memory and records of a file while it is parsed, and refuse it once past a limit."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, get_args, get_origin

from reviews.domain import limits
from reviews.domain.errors import UnreadableFile
from reviews.domain.fields import Record

# The memory of a record apart from its text, and of an outside record while it is checked.
_RECORD_BYTES = 450
PARSED_BYTES = 1000
_HEAVY_BYTES = 1400
# Storing copies each record a few times, which matters for one of this size.
_HUGE_BYTES, _COPIES = 1024 * 1024, 3

_is_waived = ContextVar("limits_are_waived", default=False)


@contextmanager
def waived() -> Iterator[None]:
    """Switch the limits off, to read again a file that was accepted before."""
    token = _is_waived.set(True)
    try:
        yield
    finally:
        _is_waived.reset(token)


def is_past(amount: int, most: int) -> bool:
    return amount > most and not _is_waived.get()


class Limit(NamedTuple):
    """The maximum number of one kind of record in a file."""

    most: int
    of: str

    def check(self, count: int) -> None:
        if is_past(count, self.most):
            raise UnreadableFile(f"The file has more than {self.most:,} {self.of}.")


FINDINGS = Limit(limits.MAX_FINDINGS_PER_FILE, "findings")
RUNS = Limit(limits.MAX_RUNS_PER_FILE, "runs")
RECORDS = Limit(limits.MAX_RECORDS, "records")
STEPS = Limit(limits.MAX_RECORDS, "steps")
COMMENTS = Limit(limits.MAX_RECORDS, "comments")
RULES = Limit(limits.MAX_RECORDS, "rules")
LINES = Limit(limits.MAX_DIFF_LINES, "lines")
_REPEATED = Limit(limits.MAX_KEPT_BYTES, "characters of text once its templates are filled in")


def check_text(size: int) -> None:
    if is_past(size, limits.MAX_TEXT_BYTES):
        most = limits.MAX_TEXT_BYTES >> 20
        raise UnreadableFile(f"The file has a single string or line of more than {most} MiB.")


def check_memory(size: int) -> None:
    if is_past(size, limits.MAX_READING_BYTES):
        raise UnreadableFile(
            f"The file holds too many values to read in {limits.MAX_READING_BYTES >> 20} MiB of "
            f"memory. Split it into smaller files, of at most {FINDINGS.most:,} findings each."
        )


class Allowance:
    """Tracks how much of each limit one file has used, over all the reports in it."""

    def __init__(self, held: int = 0) -> None:
        self.held = held
        """The memory of the parsed file and of the reader's notes, which is freed at the end."""
        self.kept = 0
        """The memory of the records that are handed on."""
        self._counts: Counter[Limit] = Counter()

    def count(self, limit: Limit, more: int = 1) -> None:
        self._counts[limit] += more
        limit.check(self._counts[limit])

    def repeat(self, characters: int) -> None:
        """Count the work of scanning a shared text once more. Call this before each such scan."""
        self.count(_REPEATED, characters)

    def hold(self, size: int) -> None:
        """Reserve this many bytes of memory. Call it before using them."""
        self.held += size
        check_memory(self.held + self.kept)

    def keep(self, record: Record, source: object = None) -> None:
        """Count a finished record's memory, and raise if the file is now past a limit.

        A text that records share counts for each of them, since each is stored with its own copy.
        `source` is the parsed value that the record came from. Texts taken from it are not counted
        twice.
        """
        weight = _weight(record)
        self.kept += weight * _COPIES if weight > _HUGE_BYTES else weight
        if weight > _HEAVY_BYTES and isinstance(source, dict):
            own = set(map(id, record.__dict__.values()))
            taken = (text for text in source.values() if id(text) in own and type(text) is str)
            self.held -= sum(map(str.__sizeof__, taken))
        if is_past(self.kept, limits.MAX_KEPT_BYTES):
            raise UnreadableFile(
                f"The file's findings, comments and steps take more than "
                f"{limits.MAX_KEPT_BYTES >> 20} MiB of memory, counting a shared text each time "
                "that it is used. Split it into smaller files."
            )
        check_memory(self.held + self.kept)


def _weight(record: Record) -> int:
    texts, nested = _fields_of(type(record))
    values = record.__dict__
    size = _RECORD_BYTES + sum(map(str.__sizeof__, filter(None, texts(values))))
    for name in nested:
        if value := values[name]:
            for part in value if isinstance(value, tuple) else [value]:
                size += _weight(part) if isinstance(part, Record) else part.__sizeof__()
    return size


@cache
def _fields_of(model: type[Record]) -> tuple[Callable[[dict[str, Any]], Any], list[str]]:
    """A getter for a record's texts, and the names of the fields that hold more of them."""
    kinds = {name: field.annotation for name, field in model.model_fields.items()}
    texts = [name for name, kind in kinds.items() if kind in (str, str | None)]
    nested = [name for name, kind in kinds.items() if _holds_more(kind)]
    # A run's claims and events are counted one by one, as they are read.
    return itemgetter(*texts), [name for name in nested if name not in ("claims", "events")]


def _holds_more(kind: Any) -> bool:
    options = (option for option in get_args(kind) if isinstance(option, type))
    return get_origin(kind) is tuple or any(issubclass(option, Record) for option in options)
