"""Describe what a token can do now, for the API tokens page.

That may be less than the token was created for, if its owner has since lost access.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from ocr_web.accounts.models import Token
from ocr_web.accounts.wording import names_of
from reviews.domain.access import Role


class Ability(NamedTuple):
    """One line of a token's description, such as "Reads:" followed by repository names."""

    text: str
    repos: Sequence[str] = ()
    """The names that follow the text."""


def owner_of(token: Token) -> str:
    return token.created_by.username if token.created_by else _("command line")


def abilities_of(token: Token, names: Mapping[int, str]) -> list[Ability]:
    """Describe the token. Only the repositories in `names`, which the reader can see, are named."""
    if token.why_stopped:
        made_for = names_of([token.repo_id] if token.repo_id else token.limit or (), names)
        return [Ability(token.why_stopped), *_if_any(_("It was made for:"), made_for)]
    if token.repo_id:
        return [Ability(_("Uploads to:"), names_of([token.repo_id], names))]
    reads = _repos_with(Role.VIEWER, token, names)
    maintains = _repos_with(Role.MAINTAINER, token, names)
    if token.is_limited:
        said = [
            *_if_any(_("Reads and maintains:"), names_of(maintains, names)),
            *_if_any(_("Reads:"), names_of(reads - maintains, names)),
            *_if_any(_("Its owner cannot see:"), names_of((token.limit or set()) - reads, names)),
        ]
    elif maintains == reads and token.grant.allows(Role.MAINTAINER):
        said = [Ability(_maintains_all(token))]
    else:
        said = [Ability(_reads_all(token)), *_if_any(_("Maintains:"), names_of(maintains, names))]
    if token.role == Role.MAINTAINER and reads and not maintains:
        said.append(Ability(_("Limited to its owner's role, %(role)s.") % {"role": _("viewer")}))
    return said


def _repos_with(role: Role, token: Token, names: Mapping[int, str]) -> set[int]:
    """Return the IDs among `names` of the repositories in which the token has this role."""
    ids = token.grant.repos(role)
    return set(names) if ids is None else set(ids) & names.keys()


def _if_any(text: str, repos: list[str]) -> list[Ability]:
    return [Ability(text, repos)] if repos else []


def _reads_all(token: Token) -> str:
    if token.created_by:
        return _("Reads all that its owner can see.")
    return _("Reads every repository, restricted ones too.")


def _maintains_all(token: Token) -> str:
    if token.created_by:
        return _("Reads and maintains all that its owner can see.")
    return _("Reads and maintains every repository, restricted ones too.")
