"""Decide whether a list of gitignore patterns is relevant to a file or a folder."""

import re
from collections.abc import Sequence

from reviews.domain.policy.values import covers

_EXTENSION = re.compile(r"[^/]\.[a-z][a-z0-9]{0,9}$")


def concerns(globs: Sequence[str], place: str, is_file: bool | None = None) -> bool:
    """Whether the patterns match this file, or could match a file in this folder.

    A pattern such as `*.py` concerns every folder. If `is_file` is None, a name with an extension
    is taken to be a file.
    """
    if not place or covers(globs, place):
        return True
    if is_file:
        return False
    if covers(globs, f"{place}/_"):
        return True
    may_be_file = is_file is None and bool(_EXTENSION.search(place))
    for rule in reversed(globs):
        if rule.startswith("!"):
            if covers([rule[1:]], f"{place}/_"):
                return False
        elif _leads_into(rule, place.split("/"), may_be_file):
            return True
    return False


def _leads_into(rule: str, folders: list[str], may_be_file: bool) -> bool:
    if "/" not in rule.rstrip("/"):
        return "*" in rule and not may_be_file
    steps = rule.strip("/").split("/")
    for step, folder in zip(steps, folders, strict=False):
        if step == "**":
            return not may_be_file
        if not step or step.endswith("\\") or not covers([f"/{step}"], folder):
            return False
    return len(steps) > len(folders)
