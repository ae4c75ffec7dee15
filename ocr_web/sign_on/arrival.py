"""Find the account that a provider's login belongs to, or create one for a new person."""

import re
from dataclasses import replace
from itertools import count

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, User
from ocr_web.sign_on import turned_away
from ocr_web.sign_on.groups import apply_rules
from ocr_web.sign_on.models import GroupRule, Options
from ocr_web.sign_on.records import Identity, Login, login_of, logins
from ocr_web.sign_on.ways_in import is_admitted
from reviews.domain.errors import UserError
from reviews.scoping import current
from reviews.services import audit

# Leaves room for a number after it.
MAX_NAME_CHARS = 140


class NameTaken(UserError):
    """A new person's user name is in use. They are asked whether that account is theirs."""


def arrive(identity: Identity, invitation: Link | None = None, separately: bool = False) -> User:
    """Return the account for this identity, creating it if allowed. Raise `UserError` if refused.

    `separately` means that the person has said that the account with their name is not theirs.
    """
    if login := login_of(identity):
        return _come_back(replace(login, identity=identity, seen_at=timezone.now()))
    try:
        if not invitation:
            _check_newcomer(identity, separately)
    except UserError:
        turned_away.remember(identity)
        raise
    try:
        return _create(identity, invitation)
    except IntegrityError:
        raise UserError(
            _("Another login was creating that account at the same moment. Log in again.")
        ) from None


def _come_back(login: Login) -> User:
    """Update a known login and its group rules, and check that it is still allowed in."""
    login.save()
    if not login.user.is_active:
        raise UserError(_("Your account is deactivated. An admin can activate it again."))
    # Also for a login that is then refused, because the person's sessions and tokens go on.
    apply_rules(login.user)
    if not (login.is_vouched or is_admitted(login.identity)):
        raise _not_admitted(login.identity)
    return login.user


def _check_newcomer(identity: Identity, separately: bool) -> None:
    if not is_admitted(identity):
        raise _not_admitted(identity)
    # A matching name or e-mail address never grants access, but does block a deactivated person.
    namesake = User.objects.named(_wanted_name(identity))
    barred = {email for login in logins(user__is_active=False) for email in login.identity.emails}
    if barred.intersection(identity.emails) or (namesake and not namesake.is_active):
        raise UserError(
            _("An account with your name or e-mail address is deactivated. Ask an admin.")
        )
    if namesake and not separately:
        said = _("There is an account named %s already, and this login is not linked to it.")
        raise NameTaken(said % namesake.username)


@transaction.atomic
def _create(identity: Identity, invitation: Link | None) -> User:
    user = User(username=_free_name(identity), role=Options.current().default_role)
    user.set_unusable_password()
    if invitation:
        # The invitation may name repositories, and nobody is logged in yet.
        with current.everything():
            people.redeem(invitation, user)
    else:
        user.save()
        audit.log(user.username, "person.join", user.role)
    Login(user, identity, is_vouched=invitation is not None, seen_at=timezone.now()).save()
    audit.log(user.username, "sign_on.link", f"{user.username}: {identity}")
    turned_away.forget(identity)
    apply_rules(user)
    return user


def _wanted_name(identity: Identity) -> str:
    name = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(identity.name))
    return name[:MAX_NAME_CHARS].strip("-") or "person"


def _free_name(identity: Identity) -> str:
    wanted = _wanted_name(identity)
    taken = {name.casefold() for name in User.objects.values_list("username", flat=True)}
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _not_admitted(identity: Identity) -> UserError:
    domains = Options.current().domains
    if not domains and not GroupRule.objects.filter(provider=identity.provider).exists():
        said = _("No domain or group at %s has been given access yet. Ask an admin.")
    elif not domains:
        said = _("None of your groups at %s has access here. Ask an admin.")
    elif identity.emails:
        said = _("Your e-mail address at %s is not in an allowed domain. Ask an admin.")
    else:
        said = _("%s gave no verified e-mail address for you. Verify one there, or ask an admin.")
    return UserError(said % identity.provider_name)
