"""Get and set the current scope: the repositories that the running request or job may read.

A command reads everything, because whoever can run it can also read the database. A request starts
with no scope, so a query raises `NoScope` until the caller has been authenticated.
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
    """A scope.

    `repos` is a function, so that a request's scope can be computed at its first use.
    """

    repos: Callable[[], Repos]
    reader: Grant | None = None
    """The caller's full grant, while a request is limited to the repositories that they may
    change."""


_EVERYTHING = _Scope(lambda: None)
_scope = ContextVar("scope", default=_EVERYTHING)


def visible() -> Repos:
    """The ids of the repositories in scope, or None for all of them."""
    return _scope.get().repos()


def sees_everything() -> bool:
    return visible() is None


def readable_only() -> Grant | None:
    """Return the caller's grant if this scope omits repositories that they can only read.

    `ScopedRows.get` uses this to answer 403, instead of 404, for a row in such a repository.
    """
    return _scope.get().reader


@contextmanager
def _within(scope: _Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def decided_by(repos: Callable[[], Repos]) -> AbstractContextManager[None]:
    """Set a scope that is computed by calling `repos` at each query. That may raise `NoScope`."""
    return _within(_Scope(repos))


def limited_to(ids: Iterable[int] | None) -> AbstractContextManager[None]:
    """Set the scope to these repositories, or to all of them with None."""
    repos = None if ids is None else frozenset(ids)
    return decided_by(lambda: repos)


@contextmanager
def everything() -> Iterator[None]:
    """Lift the scope, for work whose result is shared, such as indexing.

    Never show the caller what is read inside this block.
    """
    with _within(_EVERYTHING):
        yield


def acting_as(grant: Grant, role: Role) -> AbstractContextManager[None]:
    """Set the scope to the repositories in which the caller has this role."""
    return _within(_scope_of(grant, role))


def go_on_as(grant: Grant, role: Role) -> None:
    """Like `acting_as`, but for the rest of the request. An API permission cannot wrap its view."""
    if _scope.get() is not _EVERYTHING:
        _scope.set(_scope_of(grant, role))


def _scope_of(grant: Grant, role: Role) -> _Scope:
    repos = grant.repos(role)
    return _Scope(lambda: repos, grant if repos != grant.repos(Role.VIEWER) else None)


def demand_everything() -> None:
    """Raise `PermissionDenied` unless every repository is in scope.

    Call this before changing something that all repositories share, such as the base policy.
    """
    if not sees_everything():
        raise PermissionDenied(
            _("This affects every repository, so it needs the maintainer role in all of them.")
        )
