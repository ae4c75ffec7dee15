"""Create, recognise, hand over and revoke API tokens."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.accounts.digests import digest_of, new_secret
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.people import actor_name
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


def create_token(
    name: str,
    scope: Role | Repository = Role.MAINTAINER,
    created_by: User | None = None,
    days: int | None = None,
    owner: User | None = None,
) -> str:
    """The secret, which cannot be shown again. With a repository, it can only upload there.

    It expires after `days`, if given, and belongs to whoever made it unless `owner` is given.
    """
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise UserError(_("A token's name has 1 to %d printable characters.") % MAX_NAME_CHARS)
    if days is not None and not 0 < days <= MAX_DAYS:
        raise UserError(_("A token lasts 1 to %d days, or does not expire.") % MAX_DAYS)
    role, repo = (scope.value, None) if isinstance(scope, Role) else ("", scope)
    secret = PREFIX + new_secret()
    token = Token(name=name, digest=digest_of(secret), role=role, repo=repo)
    token.expires_at = timezone.now() + timedelta(days=days) if days else None
    token.created_by = owner or created_by
    _check_owner(token)
    token.save()
    audit.log(actor_name(created_by), "token.create", f"{name} ({role or 'upload'})", repo)
    return secret


def _check_owner(token: Token) -> None:
    owner, needed = token.created_by, Role(token.role or Role.MAINTAINER)
    if owner and not owner.grant.allows(needed):
        said = _("%(name)s cannot own this token, which needs an active %(role)s.")
        raise UserError(said % {"name": owner.username, "role": _(needed)})


def stopped_ci_tokens() -> list[Token]:
    """Upload tokens that would work again if someone took them over."""
    tokens = Token.objects.exclude(repo=None).select_related("repo", "created_by")
    return [token for token in tokens if token.why_stopped and not token.is_expired]


@transaction.atomic
def hand_over(token: Token, to: User, by: User | None = None) -> None:
    """The secret stays the same, so the CI job that holds it needs no change."""
    if not token.repo:
        # The former owner knows the secret, and would read everything with the new owner's rights.
        raise UserError(_("Only an upload token can be handed over. Create a new one instead."))
    token.created_by = to
    _check_owner(token)
    token.save(update_fields=["created_by"])
    audit.log(actor_name(by), "token.hand_over", f"{token.name} to {to.username}", token.repo)


def use_token(secret: str) -> Token | None:
    token = Token.objects.filter(digest=digest_of(secret)).select_related("created_by").first()
    now = timezone.now()
    if token is None or token.why_stopped:
        return token
    if not token.last_used_at or now - token.last_used_at > USE_PRECISION:
        with unless_busy():
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def find_token(name_or_id: str) -> Token:
    found = [t for t in Token.objects.all() if name_or_id.strip() in (t.name, f"id:{t.pk}")]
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
