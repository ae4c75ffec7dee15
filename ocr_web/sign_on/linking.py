"""Link a provider's login to an existing account, or unlink it."""

from dataclasses import replace

from allauth.socialaccount.models import SocialAccount
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on import turned_away
from ocr_web.sign_on.groups import apply_rules
from ocr_web.sign_on.models import GroupRule
from ocr_web.sign_on.providers import Provider
from ocr_web.sign_on.records import Identity, Login, login_of, logins
from ocr_web.sign_on.ways_in import can_get_in, is_admitted, lock_changes
from reviews.domain.errors import UserError
from reviews.services import audit


@transaction.atomic
def link_own(user: User, identity: Identity) -> None:
    """Link a login that the account's owner has just completed at the provider."""
    lock_changes()
    # A person who got in by a domain or group must not keep access through a private login.
    is_vouched = all(login.is_vouched for login in logins(user=user))
    if not (is_vouched or is_admitted(identity)):
        raise UserError(_("That login has no allowed domain or group, so it was not linked."))
    _link(Login(user, identity, is_vouched, timezone.now()), user)
    apply_rules(user)


@transaction.atomic
def link_for(user: User, identity: Identity, by: User | None = None) -> None:
    """Link a login on an admin's authority. Its groups are read when the person first uses it."""
    lock_changes()
    _link(Login(user, replace(identity, groups=()), is_vouched=True), by)


def _link(login: Login, by: User | None) -> None:
    user, identity = login.user, login.identity
    if (taken := login_of(identity)) and taken.user != user:
        raise UserError(_("That login is linked to another account. An admin can unlink it."))
    if logins(user=user, provider=identity.provider):
        said = _("%(name)s has a login at %(provider)s already.")
        raise UserError(said % {"name": user.username, "provider": identity.provider_name})
    login.save()
    turned_away.forget(identity)
    audit.log(people.actor_name(by), "sign_on.link", f"{user.username}: {identity}")


def refuse_if_only_way_in(login: Login, by: User | None) -> None:
    """Raise `UserError` if unlinking this login would lock its owner out."""
    user = login.user
    # An admin may unlink a login that already fails. Its owner may not, as they are logged in.
    matters = user.is_active and (by == user or can_get_in(user))
    if matters and not can_get_in(user, without=login):
        if by == user:
            raise UserError(_("This is your only way to log in, so it stays linked."))
        said = _(
            "%s has no other way to log in, so it stays linked. "
            "To unlink it all the same, deactivate them first."
        )
        raise UserError(said % user.username)


@transaction.atomic
def unlink(login: Login, by: User | None = None) -> None:
    lock_changes()
    refuse_if_only_way_in(login, by)
    user = login.user
    login.delete()
    audit.log(people.actor_name(by), "sign_on.unlink", f"{user.username}: {login.identity}")
    if by != user:
        # The login may have been someone else's.
        User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    apply_rules(user)


@transaction.atomic
def move(old_url: str, provider: Provider) -> int:
    """Move logins and rules from a provider's old URL to its new one.

    Return how many logins moved.
    """
    lock_changes()
    old = replace(provider, url=old_url.rstrip("/")).id
    tables = SocialAccount.objects, GroupRule.objects
    if not any(rows.filter(provider=old).exists() for rows in tables):
        raise UserError(f"No {provider.kind} login or rule is stored for {old_url}.")
    if old == provider.id:
        raise UserError(f"{provider.name} is at {old_url} still. Change its setting first.")
    try:
        moved = SocialAccount.objects.filter(provider=old).update(provider=provider.id)
        GroupRule.objects.filter(provider=old).update(provider=provider.id)
    except IntegrityError:
        said = f"Nothing was moved, because one of the logins or rules is at {provider.url} too."
        raise UserError(said) from None
    audit.log(audit.OPERATOR, "sign_on.move", f"{old_url} to {provider.url}")
    return int(moved)
