"""Format lists of names for messages, and match rows against a filter box."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from ocr_web.accounts.models import Limitable
from reviews.models import Repository

MOST_IN_A_SENTENCE = 5


def listed(names: Iterable[str]) -> str:
    """Join names for a sentence. After the first five, it says how many more there are."""
    ordered = sorted(names, key=str.casefold)
    first, more = ", ".join(ordered[:MOST_IN_A_SENTENCE]), len(ordered) - MOST_IN_A_SENTENCE
    return _("%(names)s and %(more)d more") % {"names": first, "more": more} if more > 0 else first


def repository_names() -> dict[int, str]:
    """Map IDs to names for the repositories in scope, which are safe to show to the caller."""
    return dict(Repository.objects.values_list("pk", "name"))


def names_of(ids: Iterable[int], names: Mapping[int, str]) -> list[str]:
    return sorted((names[id] for id in ids if id in names), key=str.casefold)


def limit_names(row: Limitable, names: Mapping[int, str]) -> list[str]:
    return names_of(row.limit or (), names)


def matches(typed: str, *texts: str) -> bool:
    """Return whether every typed word occurs in the texts, ignoring letter case.

    This is done in Python, because SQLite ignores case only for ASCII letters.
    """
    text = "\n".join(texts).casefold()
    return all(word in text for word in typed.casefold().split())
