"""Helpers for wording the notes that are shown with a publication."""

from collections.abc import Iterable

from reviews.domain.translation import gettext as _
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
    if rest := len(names) - len(shown):
        shown.append(_("and %s more") % f"{rest:,}")
    return "; ".join(shown)


def replaced(path: str, key: str, theirs: object, ours: object) -> str:
    return _("%(path)s: your %(key)s of %(theirs)s is replaced with %(ours)s.") % {
        "path": path,
        "key": key,
        "theirs": listed([theirs]),
        "ours": ours,
    }


def grouped(notes: Iterable[str]) -> list[str]:
    """Combine the notes that start with the same file name into one note."""
    found: dict[str, str] = {}
    for note in notes:
        path, _separator, said = note.partition(": ")
        if " " in path:
            found[note] = note
        elif path in found:
            found[path] += _(" Also, %s") % said
        else:
            found[path] = note
    return [*found.values()]
