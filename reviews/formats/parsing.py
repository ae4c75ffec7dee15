"""Helpers for readers. They validate records one at a time, so one bad record loses no others."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Annotated, Any, TypeVar, cast
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from reviews.domain.errors import UserError
from reviews.domain.fields import FilePath, Name, Record, Text, as_text, storable_path
from reviews.domain.findings.records import Problem
from reviews.domain.findings.uploads import SHA
from reviews.domain.limits import MAX_NAME_CHARS, MAX_PROBLEMS_PER_FILE
from reviews.formats.diff_paths import unquoted
from reviews.formats.intake.allowance import FINDINGS, PARSED_BYTES, Allowance

log = logging.getLogger(__name__)

# The slash before a drive letter, `./`, and a doubled slash.
_NEEDLESS = re.compile(r"^/(?=[A-Za-z]:/)|^(?:\./++)++|(?<=/)(?:\.?/)++")


class Loose(BaseModel):
    """The base class for records from other tools. Unknown keys are ignored, and null is absent."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None}
        return data


def at(*places: str, default: Any = ...) -> Any:
    """Declare a pydantic field that is read from the first of these dotted paths that exists."""
    paths = (
        AliasPath(first, *(int(step) if step.isdigit() else step for step in rest))
        for first, *rest in (place.split(".") for place in places)
    )
    alias = AliasChoices(*paths)
    if isinstance(default, list | dict | BaseModel):
        # Pydantic would make a deep copy for each record. No reader changes what it has parsed.
        return Field(default_factory=lambda: default, validation_alias=alias)
    return Field(default, validation_alias=alias)


def clean_path(path: str) -> str:
    """One spelling for a path, a file URI, or a name in git's quotes. It needs no repository."""
    return plain_path(unquoted(path.strip()))


def plain_path(path: str) -> str:
    path = path.strip().replace("\\", "/")
    if path.lower().startswith("file:"):
        path = unquote(re.sub(r"(?i)^file:(?://[^/]*)?", "", path))
    return _NEEDLESS.sub("", path)


# A report names each of its files many times.
@lru_cache(maxsize=4096)
def _location(path: str) -> str:
    return as_text(storable_path(clean_path(path)))


def _not_blank(text: str) -> str:
    if not (said := text.strip()):
        raise ValueError("must not be empty")
    return said


def _sha_or_nothing(text: str) -> str:
    return text.lower() if SHA.fullmatch(text.lower()) else ""


def _held(items: Any, info: ValidationInfo) -> Any:
    if isinstance(items, list | dict) and info.context:
        info.context.hold(PARSED_BYTES * len(items))
    return items


COUNTED = BeforeValidator(_held)
"""Marks a list or a mapping whose members are checked one by one, which takes memory."""

Location = Annotated[FilePath, AfterValidator(_location)]
Message = Annotated[Text, AfterValidator(_not_blank)]
Sha = Annotated[Name, AfterValidator(_sha_or_nothing)]
"""A commit's SHA. A ref name such as HEAD is dropped, since it means nothing later."""

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
Many = Annotated[list[T], COUNTED]


class Problems:
    """The faults found in one file, and how much of its limits the file has used."""

    def __init__(self, allowance: Allowance | None = None) -> None:
        self.allowance = allowance or Allowance()
        self._listed: list[Problem] = []
        self._unlisted = 0
        self.lost = 0
        """How many records were left out whole."""

    def add(self, place: str, cause: str) -> None:
        if len(self._listed) < MAX_PROBLEMS_PER_FILE:
            self._listed.append(Problem(place=place, cause=cause))
        else:
            self._unlisted += 1

    def add_unlisted(self, count: int) -> None:
        self._unlisted += count

    def lose(self, place: str, cause: str) -> None:
        self.lost += 1
        self.add(place, f"{cause}; the record is left out")

    @contextmanager
    def guard(self, place: str) -> Iterator[None]:
        """Report any error in the block as a problem at `place`, and go on with the file."""
        try:
            yield
        except Exception as error:
            self._blame(place, error)

    def _blame(self, place: str, error: Exception) -> None:
        """Record that this error cost one record. An exceeded limit is raised, to stop the whole
        file.
        """
        if isinstance(error, UserError | MemoryError):
            raise error
        if len(self._listed) == MAX_PROBLEMS_PER_FILE and isinstance(error, ValidationError):
            self.lose(place, "")
        elif isinstance(error, ValidationError):
            self.lose(*_described(error, place))
        else:
            log.debug("The record at %r could not be read", place, exc_info=error)
            self.lose(place, f"it cannot be read ({type(error).__name__})")

    def all(self) -> tuple[Problem, ...]:
        more = [Problem(cause=f"and {self._unlisted} more problems")] if self._unlisted else []
        return (*self._listed, *more)

    def parse(self, model: type[M], data: Any, place: str, is_held: bool = False) -> M | None:
        """Validate one record, or report it and return None. A bad optional field is just left out.

        `is_held` says that the record stays in memory while others are read.
        """
        allowance = self.allowance
        held = allowance.held
        try:
            return cast(M, model.__pydantic_validator__.validate_python(data, context=allowance))
        except Exception as error:
            if isinstance(error, ValidationError) and (record := _mended(model, data, error)):
                where, cause = _described(error, place)
                self.add(where, f"{cause}; the field is left out")
                return record
            self._blame(place, error)
        finally:
            if not is_held:
                allowance.held = held
        return None

    def each(self, model: type[M], items: Iterable[Any], place: str) -> Iterator[M]:
        return self.build(model, items, place, lambda record: record)

    def build(
        self, model: type[M], items: Iterable[Any], place: str, make: Callable[[M], T]
    ) -> Iterator[T]:
        """Validate each item and yield `make(item)`. Items that are invalid are reported and
        skipped.
        """
        if is_sized := isinstance(items, Sized):
            self.allowance.count(FINDINGS, len(items))
        for index, item in enumerate(items):
            if not is_sized:
                self.allowance.count(FINDINGS)
            yield from self.one(model, item, f"{place}[{index}]", make)

    def one(self, model: type[M], data: Any, place: str, make: Callable[[M], T]) -> list[T]:
        """As `build`, for a single record. The list is empty when it cannot be read."""
        try:
            if (record := self.parse(model, data, place)) is None:
                return []
            if isinstance(made := make(record), Record):
                self.allowance.keep(made, data)
            return [made]
        except Exception as error:
            self._blame(place, error)
            return []


def _mended(model: type[M], data: Any, error: ValidationError) -> M | None:
    if error.error_count() <= MAX_PROBLEMS_PER_FILE:
        for fault in error.errors():
            data = _without(data, fault["loc"])
        with suppress(ValidationError):
            return model.model_validate(data)
    return None


def _described(error: ValidationError, place: str) -> tuple[str, str]:
    """Where the first fault is, and what it is."""
    # Listing the faults takes several times the memory of finding them.
    if error.error_count() > 100 * MAX_PROBLEMS_PER_FILE:
        return place, f"it has {error.error_count():,} faults"
    fault = error.errors()[0]
    cause = "is not an object" if fault["type"] == "model_type" else fault["msg"]
    where = ".".join(filter(None, [place, *map(str, fault["loc"])]))
    return where, cause.removeprefix("Value error, ")


def _without(data: Any, place: tuple[int | str, ...]) -> Any:
    """A copy that lacks the innermost field on the way to `place`."""
    if len(place) > 1 and isinstance(data, list) and isinstance(index := place[0], int):
        return [_without(item, place[1:]) if n == index else item for n, item in enumerate(data)]
    if not place or not isinstance(data, dict) or place[0] not in data:
        return data
    rest = {key: value for key, value in data.items() if key != place[0]}
    inner = _without(data[place[0]], place[1:])
    return rest if inner is data[place[0]] else rest | {place[0]: inner}


def check_count(records: int) -> None:
    FINDINGS.check(records)


def word_of(value: Any) -> str:
    """Convert a word or a number to text. A list or an object gives ""."""
    return "" if isinstance(value, list | dict) else str(value)[:MAX_NAME_CHARS]


def any_has(items: Any, *keys: str) -> bool:
    """Whether this is a list in which some object has all of these keys."""
    wanted = set(keys)
    return isinstance(items, list) and any(
        isinstance(item, dict) and wanted <= item.keys() for item in items
    )


def objects_in(items: Iterable[Any]) -> Iterator[dict[str, Any]]:
    return (item for item in items if isinstance(item, dict))
