"""Name people and repositories in messages and lists, and find them by what was typed."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from ocr_web.accounts.models import Limitable
from reviews.models import Repository

MOST_IN_A_SENTENCE = 5


def listed(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    ordered = sorted(names, key=str.casefold)
    first, more = ", ".join(ordered[:MOST_IN_A_SENTENCE]), len(ordered) - MOST_IN_A_SENTENCE
    return _("%(names)s and %(more)d more") % {"names": first, "more": more} if more > 0 else first


def repository_names() -> dict[int, str]:
    """Only of the repositories in scope, so a name that is taken from here is safe to show."""
    return dict(Repository.objects.values_list("pk", "name"))


def names_of(ids: Iterable[int], names: Mapping[int, str]) -> list[str]:
    return sorted((names[id] for id in ids if id in names), key=str.casefold)


def limit_names(row: Limitable, names: Mapping[int, str]) -> list[str]:
    return names_of(row.limit or (), names)


def matches(typed: str, *texts: str) -> bool:
    """Whether each typed word is in one of the texts. SQLite could only fold ASCII."""
    text = "\n".join(texts).casefold()
    return all(word in text for word in typed.casefold().split())
