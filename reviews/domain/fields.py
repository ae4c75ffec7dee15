"""Pydantic field types that clean outside values, so that any supported database can store them."""

import re
import sys
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from reviews.domain.limits import MAX_NAME_CHARS, MAX_NUMBER, MAX_PATH_BYTES, MAX_PATH_CHARS

_HALF_PAIR = re.compile("[\ud800-\udfff]")
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9001, 1, 1, tzinfo=UTC)


def storable(text: str) -> str:
    """Replace the characters that a database refuses: NUL, and half of a surrogate pair."""
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else _HALF_PAIR.sub("\ufffd", text)


def storable_path(path: str) -> str:
    """The path, cut to the length that can be stored."""
    return storable(path[:MAX_PATH_CHARS]).encode()[:MAX_PATH_BYTES].decode(errors="ignore")


def as_text(text: str) -> str:
    # Text that went through Windows twice has two CRs at each line's end.
    return storable(text).replace("\r\n", "\n").replace("\r\n", "\n")


def _text(value: object) -> object:
    if isinstance(value, str):
        # Each finding passes here many times, and nearly all text needs nothing done.
        is_plain = value.isascii() and "\r" not in value and "\0" not in value
        return value if is_plain or value.isprintable() else as_text(value)
    if value is None:
        return ""
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def as_name(value: str) -> str:
    return value.strip()[:MAX_NAME_CHARS].rstrip()


def names_in(typed: str) -> list[str]:
    """Split a typed list of names at line breaks, spaces, commas and semicolons."""
    return re.findall(r"[^\s,;，]+", typed)


def _indexable(path: str) -> str:
    if len(path.encode()) > MAX_PATH_BYTES:
        raise ValueError(f"a path has at most {MAX_PATH_BYTES:,} bytes")
    return path


def _absent_when_empty(value: object) -> object:
    return None if value in ("", "0", 0) else value


def _in_utc(value: datetime) -> datetime:
    moment = value if value.tzinfo else value.replace(tzinfo=UTC)
    if not _EARLIEST <= moment < _LATEST:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)


Text = Annotated[str, BeforeValidator(_text)]
"""Text in which null becomes "", a number becomes its digits, and CRLF becomes LF."""

Name = Annotated[Text, AfterValidator(as_name)]
FilePath = Annotated[
    str, Field(max_length=MAX_PATH_CHARS), BeforeValidator(_text), AfterValidator(_indexable)
]
Count = Annotated[int, Field(ge=0, le=MAX_NUMBER)]

Ordinal = Annotated[
    Annotated[int, Field(ge=1, le=MAX_NUMBER)] | None, BeforeValidator(_absent_when_empty)
]
"""A line or pull request number. Tools write 0 for "unknown"."""

Time = Annotated[datetime, AfterValidator(_in_utc)]
"""A time with no zone is taken as UTC."""


class Record(BaseModel):
    """The base of the domain's records: immutable, validated, and with no unknown fields."""

    # A command uses few of the models that it imports, so each is built at its first use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Numerous(Record):
    """A `Record` that uses far less memory, for types that a file may hold 100,000 of."""

    def model_post_init(self, context: object) -> None:
        _fill(self, self.__dict__)

    @classmethod
    def of_checked(cls, **fields: Any) -> Self:
        """Build a record without validation, from values that have already been validated."""
        record = object.__new__(cls)
        _fill(record, fields)
        _set(record, "__pydantic_extra__", None)
        _set(record, "__pydantic_private__", None)
        return record


_set = object.__setattr__
_NO_FIELDS: set[str] = set()


def _fill(record: Numerous, fields: dict[str, Any]) -> None:
    values = _defaults(type(record)).copy()
    values.update(fields)
    _set(record, "__dict__", values)
    # Nothing asks which fields were given, and a frozen record never adds to that set.
    _set(record, "__pydantic_fields_set__", _NO_FIELDS)


@cache
def _defaults(model: type[Record]) -> dict[str, Any]:
    """Return a model's defaults, in the dictionary whose copies take the least memory.

    Copies of an object's attributes share their keys (PEP 412), but only up to about 30 keys.
    Past that, they are twice the size of an ordinary dictionary.
    """
    ordinary = {name: field.default for name, field in model.model_fields.items()}
    plain: object = type("Plain", (), {})()
    for name, default in ordinary.items():
        setattr(plain, name, default)
    return min(vars(plain), ordinary, key=lambda defaults: sys.getsizeof(defaults.copy()))
