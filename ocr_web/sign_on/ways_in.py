"""Decide who is allowed to log in, and whether a change would lock someone out."""

from collections.abc import Callable, Iterable

from django.db.models import QuerySet

from ocr_web.accounts.models import User
from ocr_web.sign_on.models import GroupRule, Options
from ocr_web.sign_on.records import Identity, Login, logins


def passwords_are_on() -> bool:
    return Options.current().allows_passwords


def rules_for(identity: Identity) -> list[GroupRule]:
    rules: QuerySet[GroupRule] = GroupRule.objects.filter(provider=identity.provider)
    groups = set(identity.groups)
    return [rule for rule in rules if rule.group in groups]


def _admission() -> Callable[[Identity], bool]:
    """Build the test for whether an identity is allowed in, by domain or else by group.

    With neither set, nobody is allowed in, because anyone can register at a public provider.
    """
    if domains := Options.current().domains:
        return lambda one: any(email.rpartition("@")[2] in domains for email in one.emails)
    named = set(GroupRule.objects.values_list("provider", "group"))
    return lambda one: any((one.provider, group) in named for group in one.groups)


def is_admitted(identity: Identity) -> bool:
    return _admission()(identity)


def refused_among(linked: Iterable[Login]) -> list[Login]:
    """Return the logins of active people that would be refused, by their last known details."""
    admits = _admission()
    in_use = (one for one in linked if one.user.is_active and one.identity.is_configured)
    return [one for one in in_use if not (one.is_vouched or admits(one.identity))]


def can_get_in(user: User, without: Login | None = None) -> bool:
    """Return whether the person has a working way to log in, not counting `without`.

    A linked login counts only if it has been used, and its last known details are allowed in.
    """
    if user.has_usable_password() and passwords_are_on():
        return True
    kept = (one for one in logins(user=user) if not without or one.pk != without.pk)
    used = (one for one in kept if one.seen_at and one.identity.is_configured)
    return any(one.is_vouched or is_admitted(one.identity) for one in used)


def lock_changes() -> Options:
    """Lock the sign-on options until the transaction ends, and return them.

    Call this first, so that two changes that are each safe cannot together lock someone out.
    """
    return Options.objects.select_for_update().get_or_create(pk=1)[0]
