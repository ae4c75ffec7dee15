"""The lists of names that the commands about access take and print."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from typing import Any

from ocr_web.accounts.models import Limitable
from ocr_web.accounts.wording import limit_names
from reviews.models import Repository
from reviews.queries.repositories import find_repository


def add_names(parser: ArgumentParser, flag: str, purpose: str) -> None:
    """It takes both `--repo a b` and `--repo a --repo b`."""
    parser.add_argument(flag, nargs="+", action="extend", metavar="NAME", help=purpose)


def names_in(options: Mapping[str, Any], key: str) -> list[str]:
    """`call_command` may give one name instead of a list."""
    given = options.get(key)
    return [given] if isinstance(given, str) else list(given or ())


def repositories_named(names: Iterable[str]) -> list[Repository]:
    return list(dict.fromkeys(map(find_repository, names)))


def limit_cells(row: Limitable, names: Mapping[int, str]) -> list[str]:
    if not row.is_limited:
        return []
    return [f"limited to {', '.join(limit_names(row, names)) or 'no repository'}"]
