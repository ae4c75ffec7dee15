"""Who can get in. Tokens and links are stored only as digests."""

from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reviews.domain.access import Grant, Repos, Role, grant_for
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

    class Meta:
        abstract = True

    @property
    def limit(self) -> Repos:
        if not self.is_limited:
            return None
        with current.everything():
            return frozenset(self.repos.values_list("pk", flat=True) if self.pk else ())


class Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        if user := self.named(username or ""):
            return user
        raise User.DoesNotExist

    def named(self, name: str) -> "User | None":
        """In any letter case. Python compares the names, because SQLite only folds ASCII.

        Stored names may differ only in case, so the exact spelling comes first.
        """
        names = self.values_list("username", flat=True)
        alike = [known for known in names if known.casefold() == name.casefold()]
        return self.filter(username__in=[name] if name in alike else alike).first()


class User(AbstractBaseUser, Limitable):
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
    _grant: tuple[object, Grant] | None = None

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_once",
                violation_error_message=_("That user name is taken."),
            )
        ]

    @property
    def grant(self) -> Grant:
        """Teams are read once for each instance, which a request loads anew."""
        if not self.is_active or self.role == Role.ADMIN:
            return Grant(self.username, Role.ADMIN if self.is_active else None)
        own = self.username, self.role, self.is_limited
        if not self._grant or self._grant[0] != own:
            self._grant = own, self._read_grant()
        return self._grant[1]

    def _read_grant(self) -> Grant:
        with current.everything():
            repos = dict(Repository.objects.order_by().values_list("pk", "is_restricted"))
        teams = self.memberships.values_list("team__repos", "team__role") if self.pk else ()
        given = [(id, Role(role)) for id, role in teams if id]
        return grant_for(self.username, Role(self.role), repos, given, self.limit)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self._grant = None
        super().refresh_from_db(*args, **kwargs)

    def get_session_auth_hash(self) -> str:
        """Django ends any session that was started under another value of this."""
        return super().get_session_auth_hash() + str(self.session_epoch or "")


class Link(Limitable):
    """Works once: it creates a person with a role, or sets a person's password."""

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
    """Stands in for `request.user` in the API. It has a role, or one repository to upload to."""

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
        """Never more than its owner may do now."""
        actor = f"token:{self.name}"
        if self.is_expired:
            return Grant(actor)
        own = Grant(actor, Role(self.role) if self.role else None, self.repo_id, self.limit)
        return own.within(self.created_by.grant) if self.created_by else own

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def why_stopped(self) -> str:
        """Empty while the token can do anything at all."""
        if self.is_expired:
            return gettext("The token has expired.")
        if self.created_by and not self.created_by.is_active:
            return gettext("The token's owner is deactivated.")
        if self.repo_id and not self.grant.upload_repo_id:
            return gettext("The token's owner may no longer upload.")
        return ""


class LoginAttempt(models.Model):
    """An attempt that has not succeeded. In the database, so that all web processes count it."""

    address = models.CharField(max_length=64, db_index=True)
    # People type passwords into the wrong box, so the name is not kept readable.
    name_digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.address
