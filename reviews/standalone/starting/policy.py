"""Write the text of a repository's first policy, with its starter patterns."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import STARTERS
from reviews.formats.config import yaml_text
from reviews.formats.config.starter_patterns import Starter, starters
from reviews.formats.config.yaml_writing import Manner

_HEADING = """\
# How changes to this repository are reviewed. `ocr-web policy schema` prints every key.
# The pull-request bot reads this file from the branch that a request is merged into.
"""


def chosen_patterns(languages: Collection[str], named: Sequence[str], only: bool) -> list[Starter]:
    """Choose the named starter patterns and, unless `only`, the usual ones for these languages.

    A repository with no known language gets them all, since its code may be yet to come.
    """
    ids = [starter.pattern.id for starter in starters()]
    for id in (id for id in named if id not in ids):
        meant = "".join(f" Did you mean {close}?" for close in get_close_matches(id, ids, 1))
        raise UserError(f"There is no starter pattern {id!r}.{meant or ' See --list-patterns.'}")

    def is_usual(starter: Starter) -> bool:
        fits = not (languages and starter.languages) or set(languages) & set(starter.languages)
        return bool(fits) and not starter.is_on_request

    return [one for one in starters() if one.pattern.id in named or (not only and is_usual(one))]


def policy_text(patterns: Sequence[Starter]) -> str:
    modes = {name: mode | {"fail_on": "critical"} for name, mode in STARTERS.items()}
    text = _HEADING + yaml_text.dump({"schema": 1, "default_mode": "balanced", "modes": modes})
    if not patterns:
        return text
    heading = "# These run on added lines, with no model. Change or delete any of them.\n"
    return f"{text}{heading}patterns:\n{''.join(map(_entry, patterns))}"


def _entry(starter: Starter) -> str:
    """Write a starter pattern as YAML, with its long list of paths on one line."""
    entry, manner = starter.entry, Manner()
    paths = entry.pop("paths", None)
    return manner.entry([entry], 2) + (f"    paths: {manner.inline(paths)}\n" if paths else "")
