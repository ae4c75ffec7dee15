"""A parsed query, which each engine translates into its own."""

from collections.abc import Iterator
from dataclasses import dataclass

NO_DAY = 0
"""The day of a document that has no date. No filter by date selects it."""


@dataclass(frozen=True)
class Words:
    """Tokens that follow one another in the text."""

    tokens: tuple[str, ...]
    boost: float = 1


@dataclass(frozen=True)
class Prefix:
    """Any token that starts with this text."""

    text: str


@dataclass(frozen=True)
class Tag:
    """An exact filter value, such as `kind=finding`."""

    text: str


@dataclass(frozen=True)
class Tags:
    """Any of these tags."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class Keys:
    """The documents with these keys."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class TagPattern:
    """A regular expression for a whole tag, in the syntax that Python and Rust share."""

    pattern: str


@dataclass(frozen=True)
class Days:
    """A range of days, as `date.toordinal` numbers, with both ends included."""

    first: int = 0
    last: int = 4_000_000


@dataclass(frozen=True)
class Group:
    """All of `must`, and at least one of `should`. With neither, everything not excluded."""

    must: tuple["Node", ...] = ()
    should: tuple["Node", ...] = ()
    must_not: tuple["Node", ...] = ()


Node = Words | Prefix | Tag | Tags | Keys | TagPattern | Days | Group


def sought(node: Node) -> Iterator[Words | Prefix]:
    """The text that a query looks for, as opposed to what it filters by or excludes."""
    if isinstance(node, Words | Prefix):
        yield node
    elif isinstance(node, Group):
        for child in (*node.must, *node.should):
            yield from sought(child)
