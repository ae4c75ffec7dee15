"""Change the sign-on options and group rules. A change that locks the admin out is refused."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on.models import GroupRule, Options
from ocr_web.sign_on.providers import Provider
from ocr_web.sign_on.ways_in import can_get_in, lock_changes
from ocr_web.teams.models import Team
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.services import audit


@transaction.atomic
def save_options(
    domains: Iterable[str], default_role: Role, allows_passwords: bool, by: User
) -> None:
    options = lock_changes()
    was_on = options.allows_passwords
    options.domains, options.default_role = sorted(set(domains)), default_role
    options.allows_passwords = allows_passwords
    with _keeping_a_way_in(by):
        _save(options, by)
        if was_on and not allows_passwords and not can_get_in(by):
            raise UserError(
                _(
                    "Nothing was saved, because you could not log in without a password. "
                    "Link a login of your own under Your logins first."
                )
            )


@transaction.atomic
def switch_passwords(on: bool) -> None:
    """Switch passwords on or off from the command line, unless that locks all admins out."""
    options = lock_changes()
    options.allows_passwords = on
    _save(options, None)
    if not on and not any(map(can_get_in, people.admins())):
        raise UserError("Passwords were not switched off, because no admin could log in then.")


def _save(options: Options, by: User | None) -> None:
    if str(options) != str(Options.current()):
        options.save()
        audit.log(people.actor_name(by), "sign_on.options", options)


@transaction.atomic
def add_rule(provider: Provider, group: str, gives: Team | Role, by: User | None = None) -> bool:
    """Add a group rule. Return False if it already exists."""
    team, role = (gives, "") if isinstance(gives, Team) else (None, gives)
    rule, is_new = GroupRule.objects.get_or_create(
        provider=provider.id, group=provider.spelling_of(group), team=team, role=role
    )
    if is_new:
        audit.log(people.actor_name(by), "sign_on.rule_add", rule)
    return is_new


@transaction.atomic
def remove_rule(rule: GroupRule, by: User) -> None:
    lock_changes()
    with _keeping_a_way_in(by):
        audit.log(by.username, "sign_on.rule_remove", rule)
        rule.delete()


@contextmanager
def _keeping_a_way_in(admin: User) -> Iterator[None]:
    """Refuse the enclosed change if it takes away the admin's last way to log in.

    An admin who came in by a one-time link may have no way in already, and may change anything.
    """
    had_one = can_get_in(admin)
    yield
    if had_one and not can_get_in(admin):
        raise UserError(_("Nothing was changed, because you would no longer be able to log in."))
