"""The scope of the request or job that is running: the repositories that it may read.

A command has no scope of its own and reads everything, because whoever can run it can also read the
database. A request starts with none at all, so a query raises until its caller is known.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from reviews.domain.access import Grant, Repos, Role


class NoScope(RuntimeError):
    """A request read a repository's data before its caller was known. This is a bug in a view."""


class _Scope(NamedTuple):
    repos: Callable[[], Repos]
    reader: Grant | None = None
    """Set while a request may only reach the repositories that its caller may change."""


_EVERYTHING = _Scope(lambda: None)
_scope = ContextVar("scope", default=_EVERYTHING)


def visible() -> Repos:
    """The ids of the repositories in scope, or None for all of them."""
    return _scope.get().repos()


def sees_everything() -> bool:
    return visible() is None


def readable_only() -> Grant | None:
    """The caller, if this scope leaves out repositories that they may read but not change."""
    return _scope.get().reader


@contextmanager
def _within(scope: _Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def decided_by(repos: Callable[[], Repos]) -> AbstractContextManager[None]:
    """A scope that is asked for at each query, and may raise `NoScope`."""
    return _within(_Scope(repos))


def limited_to(ids: Iterable[int] | None) -> AbstractContextManager[None]:
    repos = None if ids is None else frozenset(ids)
    return decided_by(lambda: repos)


@contextmanager
def everything() -> Iterator[None]:
    """For work whose result is shared, such as the index. Never show what it reads to a caller."""
    with _within(_EVERYTHING):
        yield


def acting_as(grant: Grant, role: Role) -> AbstractContextManager[None]:
    """Only the repositories in which the caller has this role."""
    return _within(_scope_of(grant, role))


def go_on_as(grant: Grant, role: Role) -> None:
    """As `acting_as`, for the rest of the request. The API's checks cannot wrap their view."""
    if _scope.get() is not _EVERYTHING:
        _scope.set(_scope_of(grant, role))


def _scope_of(grant: Grant, role: Role) -> _Scope:
    repos = grant.repos(role)
    return _Scope(lambda: repos, grant if repos != grant.repos(Role.VIEWER) else None)


def demand_everything() -> None:
    """Call this before changing something that all repositories share."""
    if not sees_everything():
        raise PermissionDenied(
            _("This affects every repository, so it needs the maintainer role in all of them.")
        )
