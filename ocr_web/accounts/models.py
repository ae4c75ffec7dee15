"""The tables for people, one-time links, tokens and failed logins.

The secret of a token or link is never stored. Only its hash is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, NamedTuple, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reviews.domain.access import Grant, Repos, Role, grant_for
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.models import Repository
from reviews.scoping import current

ROLES = [
    (Role.VIEWER.value, _("viewer")),
    (Role.MAINTAINER.value, _("maintainer")),
    (Role.ADMIN.value, _("admin")),
]


class Limitable(models.Model):
    """A person, a token or an invitation, which can be limited to some repositories."""

    # Kept apart from the list, so that deleting the last of them does not lift the limit.
    is_limited = models.BooleanField(default=False)
    repos = models.ManyToManyField(Repository, related_name="+", blank=True)

    _limit: Repos = None

    class Meta:
        abstract = True

    @property
    def limit(self) -> Repos:
        """The IDs of the repositories in the limit, or None for no limit.

        Cached on the instance.
        """
        if self.is_limited and self._limit is None:
            self.read_limits([self])
        return self._limit if self.is_limited else None

    @classmethod
    def read_limits(cls, rows: Iterable[Self]) -> None:
        """Load the limits of many rows in one query, so that `limit` needs no query for each."""
        limited, ids = [row for row in rows if row.is_limited], defaultdict(set)
        stored: Any = cls._default_manager.filter(pk__in=[row.pk for row in limited if row.pk])
        for pk, repo_id in stored.order_by().values_list("pk", "repos"):
            ids[pk].add(repo_id)
        for row in limited:
            row._limit = frozenset(ids[row.pk] - {None})

    def save_limit(self, limit: Repos) -> None:
        self.is_limited = limit is not None
        self.save(update_fields=["is_limited"])
        with current.everything():
            self.repos.set(limit or ())
        self._forget()

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self._forget()
        super().refresh_from_db(*args, **kwargs)

    def _forget(self) -> None:
        """Drop the values that this instance has cached."""
        self._limit = None


def _restrictions() -> dict[int, bool]:
    """Map every repository's ID to whether it is restricted."""
    with current.everything():
        return dict(Repository.objects.order_by().values_list("pk", "is_restricted"))


class Users(BaseUserManager["User"]):
    """The manager of `User`. It finds people by name in any letter case."""

    def get_by_natural_key(self, username: str | None) -> "User":
        if user := self.named(username or ""):
            return user
        raise User.DoesNotExist

    def named(self, name: str) -> "User | None":
        """Find a person by name, ignoring letter case. An exact match is preferred.

        The names are compared in Python, because SQLite ignores case only for ASCII letters.
        """
        names = self.values_list("username", flat=True)
        alike = [known for known in names if known.casefold() == name.casefold()]
        return self.filter(username__in=[name] if name in alike else alike).first()


class _CachedGrant(NamedTuple):
    """A person's grant, with the values of their fields from which it was computed."""

    fields: object
    grant: Grant


class User(AbstractBaseUser, Limitable):
    """A person's account."""

    username = models.CharField(
        _("user name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    role = models.CharField(max_length=12, choices=ROLES, default=Role.VIEWER.value)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Raising this ends all of the person's sessions for good.
    session_epoch = models.PositiveIntegerField(default=0)

    objects: ClassVar[Users] = Users()
    USERNAME_FIELD = "username"
    _grant: _CachedGrant | None = None

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_once",
                violation_error_message=_("That user name is taken."),
            )
        ]

    def __str__(self) -> str:
        return self.username

    @property
    def account(self) -> str:
        """The key under which this person's use of a model counts towards the hourly limit."""
        return f"person:{self.pk}"

    @property
    def grant(self) -> Grant:
        """What this person may do, and in which repositories.

        It is cached on the instance. Each request loads a new instance, so a change applies at
        once.
        """
        if not self.is_active or self.role == Role.ADMIN:
            return Grant(self.username, Role.ADMIN if self.is_active else None)
        if not self._grant or self._grant.fields != self._own:
            teams = self.memberships.values_list("team__repos", "team__role") if self.pk else ()
            return self._keep_grant(_restrictions(), [(id, Role(role)) for id, role in teams if id])
        return self._grant.grant

    @classmethod
    def read_grants(cls, people: Collection["User"]) -> None:
        """Compute the grants of many people in a few queries, instead of several queries each."""
        cls.read_limits(people)
        restrictions, of_team = _restrictions(), defaultdict(list)
        given: dict[int, list[tuple[int, Role]]] = defaultdict(list)
        with current.everything():
            held = Repository.objects.filter(teams__isnull=False).order_by()
            for team, id, role in held.values_list("teams", "pk", "teams__role"):
                of_team[team].append((id, Role(role)))
        members = cls.objects.filter(pk__in={person.pk for person in people}).order_by()
        for pk, team in members.values_list("pk", "memberships__team"):
            given[pk] += of_team[team]
        for person in people:
            if person.is_active and person.role != Role.ADMIN:
                person._keep_grant(restrictions, given[person.pk])

    @property
    def _own(self) -> object:
        return self.username, self.role, self.is_limited

    def _keep_grant(self, restrictions: dict[int, bool], given: list[tuple[int, Role]]) -> Grant:
        grant = grant_for(self.username, Role(self.role), restrictions, given, self.limit)
        self._grant = _CachedGrant(self._own, grant)
        return grant

    def _forget(self) -> None:
        super()._forget()
        self._grant = None

    def get_session_auth_hash(self) -> str:
        """Include `session_epoch` in Django's session hash, so raising it ends all sessions."""
        return super().get_session_auth_hash() + str(self.session_epoch or "")


class Link(Limitable):
    """A one-time link, which creates an account with a role or sets a person's password."""

    class Kind(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        INVITE = "invite"
        RESET = "reset"

    digest = models.CharField(max_length=64, unique=True)
    kind = models.CharField(max_length=12, choices=Kind)
    role = models.CharField(max_length=12, choices=ROLES, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    created_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Token(Limitable):
    """An API token. It has either a role, or one repository that it may upload to.

    In an API request, the token is `request.user`.
    """

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=12, choices=ROLES, blank=True)
    repo = models.ForeignKey(Repository, models.CASCADE, null=True, blank=True, related_name="+")
    # The owner: whoever made it or took it over. One made on the command line may have none.
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    is_authenticated = True

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(role="") ^ models.Q(repo=None), name="token_role_or_repo"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def grant(self) -> Grant:
        """What this token may do. It is never more than the token's owner may do now."""
        if self.is_expired:
            return Grant(self._actor)
        own = Grant(self._actor, Role(self.role) if self.role else None, self.repo_id, self.limit)
        return own.within(self.created_by.grant) if self.created_by else own

    @property
    def account(self) -> str:
        """The key for the hourly limit on model use.

        It is the owner's, so more tokens do not help.
        """
        return self.created_by.account if self.created_by else f"token:{self.pk}"

    @property
    def _actor(self) -> str:
        """The token's name in the audit log.

        Anyone can choose a token's name, so a non-admin's token also carries its owner's name.
        """
        owner = self.created_by
        whose = f" ({owner.username})" if owner and owner.role != Role.ADMIN else ""
        return f"token:{self.name}"[: MAX_NAME_CHARS - len(whose)] + whose

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def why_stopped(self) -> str:
        """A sentence that says why the token no longer works, or "" if it still does."""
        if self.is_expired:
            return gettext("The token has expired.")
        if self.created_by and not self.created_by.is_active:
            return gettext("The token's owner is deactivated.")
        if self.repo_id and not self.grant.upload_repo_id:
            return gettext("The token's owner may no longer upload.")
        # One answer for a repository that is hidden and one that was deleted.
        if self.is_limited and not self.grant.repos(Role.VIEWER):
            return gettext("The token can no longer reach any of its repositories.")
        return ""


class LoginAttempt(models.Model):
    """A login attempt that has not succeeded. It is stored so that all web processes count it."""

    address = models.CharField(max_length=64, db_index=True)
    # People type passwords into the wrong box, so the name is not kept readable.
    name_digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.address
