"""Parse and print lists of names, for the `user`, `token`, `team` and `digest` commands."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from typing import Any

from ocr_web.accounts.models import Limitable
from ocr_web.accounts.wording import limit_names
from reviews.models import Repository
from reviews.queries.repositories import find_repository


def add_names(parser: ArgumentParser, flag: str, purpose: str) -> None:
    """Add an option that takes names, either as `--repo a b` or as `--repo a --repo b`."""
    parser.add_argument(flag, nargs="+", action="extend", metavar="NAME", help=purpose)


def names_in(options: Mapping[str, Any], key: str) -> list[str]:
    """Return an option's names as a list. `call_command` may pass one name instead of a list."""
    given = options.get(key)
    return [given] if isinstance(given, str) else list(given or ())


def repositories_named(names: Iterable[str]) -> list[Repository]:
    return list(dict.fromkeys(map(find_repository, names)))


def limit_cells(row: Limitable, names: Mapping[int, str]) -> list[str]:
    """Return the "limited to ..." column of a listing, or no column if the row has no limit."""
    if not row.is_limited:
        return []
    return [f"limited to {', '.join(limit_names(row, names)) or 'no repository'}"]
