"""The tables for sign-on. Linked logins are stored in allauth's `SocialAccount`."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from ocr_web.accounts.models import ROLES
from ocr_web.teams.models import Team
from reviews.domain.access import Role


class Options(models.Model):
    """The allowed domains, default role and password switch. The table has at most one row."""

    domains = models.JSONField(default=list)
    default_role = models.CharField(max_length=12, choices=ROLES, default=Role.VIEWER.value)
    allows_passwords = models.BooleanField(default=True)

    def __str__(self) -> str:
        domains, passwords = ", ".join(self.domains), "on" if self.allows_passwords else "off"
        return f"domains: {domains or 'none'}; role: {self.default_role}; passwords: {passwords}"

    @classmethod
    def current(cls) -> "Options":
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class GroupRule(models.Model):
    """Gives a team or a role to the members of one group at one provider."""

    provider = models.CharField(max_length=200)
    group = models.CharField(max_length=255)
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="+")
    role = models.CharField(max_length=12, choices=ROLES, blank=True)

    class Meta:
        ordering = ["provider", "group", "id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(role="") ^ models.Q(team=None), name="rule_team_or_role"
            ),
            models.UniqueConstraint(fields=["provider", "group", "team"], name="team_rule_once"),
            models.UniqueConstraint(
                fields=["provider", "group", "role"],
                condition=models.Q(team=None),
                name="role_rule_once",
            ),
        ]

    def __str__(self) -> str:
        gives = f"team {self.team}" if self.team_id else f"role {self.role}"
        return f"{self.group} at {self.provider}: {gives}"


class RaisedRole(models.Model):
    """Remembers a person's own role while a group rule gives them a higher one."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    own = models.CharField(max_length=12, choices=ROLES)
    # If the person's role is no longer this one, an admin has set it by hand since.
    given = models.CharField(max_length=12, choices=ROLES)

    def __str__(self) -> str:
        return f"{self.own} to {self.given}"


class TurnedAway(models.Model):
    """A refused login, kept so that an admin can see its groups or link it to a person."""

    provider = models.CharField(max_length=200)
    subject = models.CharField(max_length=255)
    name = models.CharField(max_length=255)
    emails = models.JSONField(default=list)
    groups = models.JSONField(default=list)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at"]
        constraints = [
            models.UniqueConstraint(fields=["provider", "subject"], name="turned_away_once")
        ]

    def __str__(self) -> str:
        return self.name


class LoginLink(models.Model):
    """Logs a person in once, with neither a password nor a provider."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # A digest of the person's access when the link was made. Any change to it ends the link.
    access = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"login link {self.pk}"
