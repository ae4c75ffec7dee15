"""Who is let in. Changes that could lock someone out ask here before they commit."""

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
    """Anyone may have a login at a public provider, so with nothing chosen, nobody is admitted."""
    if domains := Options.current().domains:
        return lambda one: any(email.rpartition("@")[2] in domains for email in one.emails)
    named = set(GroupRule.objects.values_list("provider", "group"))
    return lambda one: any((one.provider, group) in named for group in one.groups)


def is_admitted(identity: Identity) -> bool:
    return _admission()(identity)


def refused_among(linked: Iterable[Login]) -> list[Login]:
    """Active people's logins that no domain or group lets in, by what the provider said last."""
    admits = _admission()
    in_use = (one for one in linked if one.user.is_active and one.identity.is_configured)
    return [one for one in in_use if not (one.is_vouched or admits(one.identity))]


def can_get_in(user: User, without: Login | None = None) -> bool:
    """Judged by what the providers said last. A login that was never used proves nothing."""
    if user.has_usable_password() and passwords_are_on():
        return True
    kept = (one for one in logins(user=user) if not without or one.pk != without.pk)
    used = (one for one in kept if one.seen_at and one.identity.is_configured)
    return any(one.is_vouched or is_admitted(one.identity) for one in used)


def lock_changes() -> Options:
    """Call this first in a transaction, so that two safe changes cannot add up to a lock-out."""
    return Options.objects.select_for_update().get_or_create(pk=1)[0]
