"""Invite people, change their role or repository limit, and reset their passwords."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from ocr_web.accounts.digests import digest_of, new_secret
from ocr_web.accounts.models import Link, User
from ocr_web.sign_on.ways_in import passwords_are_on
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.services import audit

INVITE_LASTS = timedelta(days=7)
RESET_LASTS = timedelta(days=1)


def actor_name(user: User | None) -> str:
    """Return the name for the audit log. With no person, the change came from the command line."""
    return user.username if user else audit.OPERATOR


def limit_in_log(repos: Collection[Repository] | None) -> str:
    if repos is None:
        return ""
    return f", limited to {', '.join(sorted(repo.name for repo in repos)) or 'no repository'}"


def admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def live_links() -> QuerySet[Link]:
    return Link.objects.filter(expires_at__gt=timezone.now())


def find_link(secret: str) -> Link | None:
    return live_links().filter(digest=digest_of(secret)).first()


def first_admin_link() -> str | None:
    """Return the path of a new link that creates the first admin, or None if an admin exists."""
    if admins().exists():
        return None
    return _issue(Link(kind=Link.Kind.FIRST_ADMIN, role=Role.ADMIN), INVITE_LASTS)


@transaction.atomic
def invite_link(
    role: Role, created_by: User | None = None, repos: Collection[Repository] | None = None
) -> str:
    """Create an invitation, and return its path.

    `repos` limits the person to those repositories.
    """
    _check_limit(role, repos)
    audit.log(actor_name(created_by), "person.invite", role + limit_in_log(repos))
    link = Link(kind=Link.Kind.INVITE, role=role, created_by=created_by)
    return _issue(link, INVITE_LASTS, repos)


def _check_limit(role: Role, repos: Collection[Repository] | None) -> None:
    if role == Role.ADMIN and repos is not None:
        raise UserError(_("An admin sees every repository, and cannot be limited."))


@transaction.atomic
def reset_link(user: User, created_by: User | None = None) -> str:
    """Create a link that sets a new password, and return its path. It replaces any earlier link."""
    if not user.is_active:
        raise UserError(_("%(name)s is deactivated.") % {"name": user.username})
    if not passwords_are_on():
        said = _(
            "Passwords are switched off, so a reset link would not work. "
            "On the server, `ocr-web sign-on login-link NAME` lets a person in once."
        )
        raise UserError(said)
    Link.objects.filter(user=user).delete()
    audit.log(actor_name(created_by), "person.reset", user.username)
    return _issue(Link(kind=Link.Kind.RESET, user=user, created_by=created_by), RESET_LASTS)


def _issue(link: Link, lasts: timedelta, repos: Collection[Repository] | None = None) -> str:
    Link.objects.filter(expires_at__lte=timezone.now()).delete()
    secret = new_secret()
    link.digest, link.expires_at = digest_of(secret), timezone.now() + lasts
    link.save()
    if repos is not None:
        link.save_limit(frozenset(repo.pk for repo in repos))
    return reverse("join", args=[secret])


@transaction.atomic
def redeem(link: Link, user: User) -> None:
    """Use a link up, and save the new person or the new password.

    If two requests race, only the one that deletes the link's row succeeds.
    """
    limit = link.limit
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise UserError(_("This link was already used."))
    if link.kind == Link.Kind.RESET:
        save_password(user, "person.reset_done")
        return
    user.role = link.role
    user.save()
    if limit is not None:
        user.save_limit(limit)
    audit.log(user.username, "person.join", user.role + ("" if limit is None else ", limited"))
    if user.role == Role.ADMIN:
        Link.objects.filter(kind=Link.Kind.FIRST_ADMIN).delete()


@transaction.atomic
def save_password(user: User, action: str = "person.password") -> None:
    """Save a new password, and cancel any reset link, which could otherwise override it."""
    user.save(update_fields=["password"])
    Link.objects.filter(user=user).delete()
    audit.log(user.username, action, user.username)


@transaction.atomic
def cancel_link(link: Link, by: User | None = None) -> None:
    if link.user:
        audit.log(actor_name(by), "person.reset_cancel", link.user.username)
    else:
        audit.log(actor_name(by), "person.invite_cancel", link.role)
    link.delete()


def find_person(name: str) -> User:
    if user := User.objects.named(name):
        return user
    raise UserError(f"Nobody is named {name!r}. See `ocr-web user list`.")


@transaction.atomic
def change_access(user: User, *, role: Role, is_active: bool, by: User | None = None) -> None:
    """Set a person's role and whether they are active. The last admin cannot be removed.

    A new admin's repository limit is kept but ignored. It applies again if they are demoted, so a
    demotion never gives them more than they had before.
    """
    stays_admin = is_active and role == Role.ADMIN
    # Locked, so that two admins cannot remove each other at the same moment.
    if not stays_admin and list(admins().select_for_update()) == [user]:
        raise UserError(_("This is the last admin. Make someone else an admin first."))
    # Also on activation, for the sessions of a person whom an earlier release deactivated.
    user.session_epoch += user.is_active != is_active
    user.role, user.is_active = role, is_active
    user.save(update_fields=["role", "is_active", "session_epoch"])
    access = role if is_active else "deactivated"
    audit.log(actor_name(by), "person.access", f"{user.username}: {access}")
    if not stays_admin:
        # They could otherwise regain access with an invitation or reset link that they created.
        Link.objects.filter(created_by=user).delete()
    # Whoever holds an earlier reset link must not gain the new rights.
    Link.objects.filter(user=user).delete()


@transaction.atomic
def change_limit(user: User, repos: Collection[Repository] | None, by: User | None = None) -> None:
    """Limit a person to these repositories, plus their teams'. None removes the limit."""
    _check_limit(Role(user.role), repos)
    user.save_limit(None if repos is None else frozenset(repo.pk for repo in repos))
    detail = user.username + (limit_in_log(repos) or ", no longer limited")
    audit.log(actor_name(by), "person.limit", detail)
