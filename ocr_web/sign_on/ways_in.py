"""Who is let in. Changes that could lock someone out ask here before they commit."""

from django.db.models import QuerySet

from ocr_web.accounts.models import User
from ocr_web.sign_on.models import GroupRule, Options
from ocr_web.sign_on.records import Identity, logins


def passwords_are_on() -> bool:
    return Options.current().allows_passwords


def rules_for(identity: Identity) -> list[GroupRule]:
    rules: QuerySet[GroupRule] = GroupRule.objects.filter(provider=identity.provider)
    groups = set(identity.groups)
    return [rule for rule in rules if rule.group in groups]


def is_admitted(identity: Identity) -> bool:
    """Anyone may have a login at a public provider, so with nothing chosen, nobody is admitted."""
    if domains := Options.current().domains:
        return any(email.rpartition("@")[2] in domains for email in identity.emails)
    return bool(rules_for(identity))


def can_get_in(user: User) -> bool:
    """Judged by what the providers said last. A login that was never used proves nothing."""
    if user.has_usable_password() and passwords_are_on():
        return True
    used = (one for one in logins(user=user) if one.seen_at and one.identity.is_configured)
    return any(one.is_vouched or is_admitted(one.identity) for one in used)


def lock_changes() -> Options:
    """Call this first in a transaction, so that two safe changes cannot add up to a lock-out."""
    return Options.objects.select_for_update().get_or_create(pk=1)[0]
