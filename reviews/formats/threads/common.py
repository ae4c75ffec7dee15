"""Helpers that the parsers of every forge's comments share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from reviews.domain.fields import storable_path
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.limits import MAX_NUMBER
from reviews.formats.bots.known import bot_of, kind_of, usual_login
from reviews.formats.intake.allowance import COMMENTS, PARSED_BYTES
from reviews.formats.parsing import Problems

M = TypeVar("M", bound=BaseModel)


def author_fields(login: str, is_bot: bool | None) -> dict[str, Any]:
    """Build a comment's author fields. `is_bot` is None if the source does not say."""
    is_machine = kind_of(login, is_bot) != ReviewerKind.HUMAN
    return {"author": usual_login(login, is_bot), "is_bot": is_machine}


def is_bot_type(account_type: str) -> bool | None:
    """Convert GitHub's `User` or `Bot` to a flag. None if the dump leaves it out."""
    return account_type == "Bot" if account_type else None


def thumbs_from_totals(author: str, up: int | None, down: int | None) -> dict[str, int | None]:
    """Count thumbs from totals, less the one of each kind that some bots add themselves."""
    bot = bot_of(author)
    own = int(bool(bot and bot.thumbs_attached and up and down))
    return {"thumbs_up": up and up - own, "thumbs_down": down and down - own}


def thumbs_from_people(author: str, given: list[tuple[str, str]]) -> dict[str, int | None]:
    """Count thumbs from (login, reaction) pairs, leaving out the author's own."""
    names = [name for login, name in given if usual_login(login) != usual_login(author)]
    return {
        "thumbs_up": sum(name in ("+1", "thumbsup", "THUMBS_UP") for name in names),
        "thumbs_down": sum(name in ("-1", "thumbsdown", "THUMBS_DOWN") for name in names),
    }


def kept(comments: Iterable[CommentRecord], problems: Problems) -> Iterator[CommentRecord]:
    for comment in comments:
        problems.allowance.keep(comment)
        yield comment


def paths_in(files: Iterable[Any]) -> tuple[str, ...]:
    """List the paths of a pull request's changed files, given as names or as API objects."""
    names = (
        one.get("path") or one.get("filename") if isinstance(one, dict) else one for one in files
    )
    return tuple(storable_path(name) for name in names if isinstance(name, str))


def request_number(*urls: str) -> int | None:
    found = re.search(r"/(?:pulls?|merge_requests)/(\d{1,9})\b", " ".join(urls))
    return (int(found[1]) or None) if found else None


def checked_number(value: object) -> int | None:
    return value if isinstance(value, int) and 0 < value <= MAX_NUMBER else None


def complete_for(number: object, problems: Problems) -> int | None:
    """The pull request whose comments this file lists completely, if any.

    It is None if a record was lost, so that an unreadable comment is not taken for a deleted one.
    """
    return None if problems.lost else checked_number(number)


def thread_comments(
    model: type[M], items: Sequence[Any], place: str, problems: Problems
) -> list[tuple[int, M]]:
    """Parse a thread's comments, and give each valid one with its position.

    The list is empty if the first comment is invalid, because replies mean nothing without it.
    """
    allowance, held = problems.allowance, problems.allowance.held
    allowance.count(COMMENTS, len(items))
    # A comment has several times the fields of other records.
    allowance.hold(3 * PARSED_BYTES * len(items))
    parsed = (
        problems.parse(model, item, f"{place}[{n}]", is_held=True) for n, item in enumerate(items)
    )
    readable = [(position, comment) for position, comment in enumerate(parsed) if comment]
    allowance.held = held
    has_first = any(position == 0 for position, _comment in readable)
    return readable if has_first else []
