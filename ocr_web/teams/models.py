"""A team groups people and repositories, and gives the people one role in those repositories."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.access import Role
from reviews.models import Organisation, Repository

ROLES = [(Role.VIEWER.value, _("viewer")), (Role.MAINTAINER.value, _("maintainer"))]


class Team(models.Model):
    """A named set of people and repositories. Its members have its `role` in its repositories."""

    name = models.CharField(max_length=100)
    role = models.CharField(max_length=12, choices=ROLES, default=Role.VIEWER.value)
    repos = models.ManyToManyField(Repository, related_name="teams", blank=True)
    # The team gets each repository that is added from these.
    organisations = models.ManyToManyField(Organisation, related_name="teams", blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="team_once")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """One person's place in one team."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    # A group at the sign-on provider gave it, so a later login may take it away again.
    by_sign_on = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"
