"""One-time links that log a person in when the provider is down. Only a command creates them."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from ocr_web.accounts.digests import digest_of, new_secret
from ocr_web.accounts.models import User
from ocr_web.sign_on.models import LoginLink
from reviews.domain.errors import UserError
from reviews.services import audit

LASTS = timedelta(hours=1)


@transaction.atomic
def issue(user: User) -> str:
    """Create a login link, and return its path. It replaces the person's earlier link."""
    if not user.is_active:
        raise UserError(f"{user.username} is deactivated.")
    LoginLink.objects.filter(user=user).delete()
    secret, ends = new_secret(), timezone.now() + LASTS
    LoginLink.objects.create(
        digest=digest_of(secret), user=user, access=_access_of(user), expires_at=ends
    )
    audit.log(audit.OPERATOR, "sign_on.login_link", user.username)
    return reverse("login-link", args=[secret])


def find(secret: str) -> LoginLink | None:
    """Return the link with this secret, unless it has expired or the account has changed since."""
    link = LoginLink.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    return link if link and link.access == _access_of(link.user) else None


@transaction.atomic
def use(link: LoginLink) -> bool:
    """Use the link up. Return False if another request has already used it."""
    if not LoginLink.objects.filter(pk=link.pk).delete()[0]:
        return False
    audit.log(link.user.username, "sign_on.login_link_used", link.user.username)
    return True


def _access_of(user: User) -> str:
    return digest_of(f"{user.role} {user.is_active} {user.get_session_auth_hash()}")
