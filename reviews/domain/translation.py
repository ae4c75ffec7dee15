"""Translate texts in code that may not import Django."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_translator: ContextVar[Callable[[str], str]] = ContextVar("translator", default=str)


def gettext_noop(text: str) -> str:
    """`makemessages` collects the text by this name. The page that shows it translates it."""
    return text


def gettext(text: str) -> str:
    """Translate a text that has values to fill in. It stays English outside `translating`."""
    return _translator.get()(text)


@contextmanager
def translating(translator: Callable[[str], str]) -> Iterator[None]:
    """Make `gettext` use `translator`. Use it only for texts that are shown and not stored."""
    token = _translator.set(translator)
    try:
        yield
    finally:
        _translator.reset(token)
