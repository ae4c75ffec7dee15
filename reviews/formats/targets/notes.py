"""Helpers for wording the notes that are shown with a publication."""

from collections.abc import Iterable

from reviews.domain.wording import one_line

MAX_NAMED = 12
MAX_NAME_CHARS = 200


def listed(items: Iterable[object]) -> str:
    """Join names into one line of limited length, however many or long they are."""
    names = [*dict.fromkeys(map(str, items))]
    shown = [
        one_line(name[:MAX_NAME_CHARS]) + "…" * (len(name) > MAX_NAME_CHARS)
        for name in names[:MAX_NAMED]
    ]
    rest = len(names) - len(shown)
    return "; ".join(shown) + f"; and {rest:,} more" * bool(rest)


def replaced(path: str, key: str, theirs: object, ours: object) -> str:
    return f"{path}: your {key} of {listed([theirs])} is replaced with {ours}."


def grouped(notes: Iterable[str]) -> list[str]:
    """Combine the notes that start with the same file name into one note."""
    found: dict[str, str] = {}
    for note in notes:
        path, _, said = note.partition(": ")
        if " " in path:
            found[note] = note
        else:
            found[path] = f"{found[path]} Also, {said}" if path in found else note
    return [*found.values()]
