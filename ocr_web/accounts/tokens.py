"""Create, look up, hand over and revoke API tokens."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.accounts.digests import digest_of, new_secret
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.people import actor_name, limit_in_log
from ocr_web.accounts.wording import listed
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.services import audit
from reviews.services.locks import unless_busy

# Lets secret scanners recognise a leaked token.
PREFIX = "ocrw_"
MAX_NAME_CHARS = 100
MAX_DAYS = 3650
# Recording every use would make each read wait for SQLite's one writer.
USE_PRECISION = timedelta(minutes=5)


@transaction.atomic
def create_token(
    name: str,
    scope: Role | Repository = Role.MAINTAINER,
    created_by: User | None = None,
    days: int | None = None,
    owner: User | None = None,
    repos: Collection[Repository] | None = None,
) -> str:
    """Create a token and return its secret, which cannot be shown again.

    `scope` is the token's role, or the one repository that it may upload to. `repos` limits a token
    that has a role to those repositories. The token expires after `days`, if given. It belongs to
    `owner`, or else to `created_by`.
    """
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise UserError(
            _("A token's name must have 1 to %d printable characters.") % MAX_NAME_CHARS
        )
    if days is not None and not 0 < days <= MAX_DAYS:
        raise UserError(_("A token lasts 1 to %d days, or does not expire.") % MAX_DAYS)
    if repos is not None and (not repos or scope not in (Role.VIEWER, Role.MAINTAINER)):
        raise UserError(_("A limited token must read or maintain at least one repository."))
    role, repo = (scope.value, None) if isinstance(scope, Role) else ("", scope)
    secret = PREFIX + new_secret()
    token = Token(name=name, digest=digest_of(secret), role=role, repo=repo)
    token.expires_at = timezone.now() + timedelta(days=days) if days else None
    token.created_by = owner or created_by
    _check_owner(token, created_by, repos or ())
    token.save()
    if repos:
        token.save_limit(frozenset(one.pk for one in repos))
    detail = f"{name} ({role or 'upload'}){limit_in_log(repos)}"
    audit.log(actor_name(created_by), "token.create", detail, repo)
    return secret


def _check_owner(token: Token, by: User | None, limit: Collection[Repository] = ()) -> None:
    """Refuse a token that would give its owner more access than they have.

    The owner must see each of the token's repositories, and have its role in at least one. The
    refusal says "you" when the owner is the person who is acting.
    """
    owner = token.created_by
    if not owner:
        return
    grant, needed = owner.grant, Role(token.role or Role.MAINTAINER)
    repos = [token.repo] if token.repo else list(limit)
    unseen = [repo for repo in repos if not grant.allows_in(Role.VIEWER, repo.pk)]
    if not grant.allows(needed):
        to_owner = _("You cannot own this token, because it needs the %(role)s role.")
        to_others = _("%(name)s cannot own this token, which needs an active %(role)s.")
    elif unseen:
        to_owner = _("You cannot own this token, because you cannot see %(repos)s.")
        to_others = _("%(name)s cannot own this token, because they cannot see %(repos)s.")
    elif repos and not any(grant.allows_in(needed, repo.pk) for repo in repos):
        to_owner = _("You cannot own this token, because you may only read %(repos)s.")
        to_others = _("%(name)s cannot own this token, because they may only read %(repos)s.")
    else:
        return
    message = to_owner if owner == by else to_others
    names = listed(repo.name for repo in unseen or repos)
    raise UserError(message % {"name": owner.username, "role": _(needed), "repos": names})


def tokens_for(person: User) -> QuerySet[Token]:
    """Return the tokens that this person may see and revoke: their own, or all for an admin."""
    tokens = Token.objects.all()
    return tokens if person.grant.allows(Role.ADMIN) else tokens.filter(created_by=person)


def with_grants(tokens: Iterable[Token]) -> list[Token]:
    """Return the tokens with their owners and limits preloaded, so that `grant` runs no query."""
    found = list(tokens)
    prefetch_related_objects(found, "created_by")
    Token.read_limits(found)
    User.read_grants({token.created_by for token in found if token.created_by})
    return found


def stopped_ci_tokens() -> list[Token]:
    """Upload tokens that would work again if someone took them over."""
    tokens = with_grants(Token.objects.exclude(repo=None).select_related("repo"))
    return [token for token in tokens if token.why_stopped and not token.is_expired]


@transaction.atomic
def hand_over(token: Token, to: User, by: User | None = None) -> None:
    """Give an upload token a new owner. Its secret stays the same, so CI needs no change."""
    if not token.repo:
        # The former owner knows the secret, and would read everything with the new owner's rights.
        raise UserError(_("Only an upload token can be handed over. Create a new one instead."))
    token.created_by = to
    _check_owner(token, by)
    token.save(update_fields=["created_by"])
    audit.log(actor_name(by), "token.hand_over", f"{token.name} to {to.username}", token.repo)


def use_token(secret: str) -> Token | None:
    """Find the token with this secret, and record that it was used.

    A stopped one is returned too.
    """
    token = Token.objects.filter(digest=digest_of(secret)).select_related("created_by").first()
    now = timezone.now()
    if token is None or token.why_stopped:
        return token
    if not token.last_used_at or now - token.last_used_at > USE_PRECISION:
        with unless_busy():
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def find_token(name_or_id: str) -> Token:
    """Find a token by `id:N` or by name. The ID wins, in case another token is named `id:N`."""
    tokens, wanted = Token.objects.all(), name_or_id.strip()
    found = [t for t in tokens if f"id:{t.pk}" == wanted] or [t for t in tokens if t.name == wanted]
    if not found:
        raise UserError(f"There is no token {name_or_id!r}. `ocr-web token list` shows them all.")
    if len(found) > 1:
        ids = ", ".join(f"id:{token.pk}" for token in found)
        raise UserError(f"Several tokens are named {name_or_id!r}. Give one of: {ids}.")
    return found[0]


@transaction.atomic
def revoke_token(name_or_id: str, by: User | None = None) -> Token:
    token = find_token(name_or_id)
    token.delete()
    audit.log(actor_name(by), "token.revoke", token.name, token.repo)
    return token
