"""Apply the group rules: give a person the teams and role of their groups, and remove the rest."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on.models import RaisedRole
from ocr_web.sign_on.records import logins
from ocr_web.sign_on.ways_in import is_admitted, rules_for
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.services import audit

# No user name has a space, so nobody can pass for this in the audit log.
ACTOR = "group rules"


@transaction.atomic
def apply_rules(user: User) -> None:
    """Bring a person's teams and role in line with their groups. Call this at every login.

    A provider's groups count only for one session length after it last confirmed them. Otherwise a
    person could keep a group that they had lost by always logging in another way.
    """
    # The password is not reloaded, so a session begun with an old password ends when it changes.
    access = ["role", "is_active", "session_epoch"]
    user.refresh_from_db(fields=access, from_queryset=User.objects.select_for_update())
    since = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    rules = [
        rule
        for login in logins(user=user)
        if login.seen_at and login.seen_at > since
        if login.is_vouched or is_admitted(login.identity)
        for rule in rules_for(login.identity)
    ]
    _set_teams(user, {rule.team_id for rule in rules if rule.team_id})
    _set_role(user, [Role(rule.role) for rule in rules if rule.role])


def _set_teams(user: User, wanted: set[int]) -> None:
    memberships = Membership.objects.filter(user=user)
    for lost in memberships.filter(by_sign_on=True).exclude(team__in=wanted):
        lost.delete()
        audit.log(ACTOR, "sign_on.team_leave", f"{user.username}: {lost.team}")
    for team in Team.objects.filter(pk__in=wanted).exclude(pk__in=memberships.values("team")):
        Membership.objects.get_or_create(team=team, user=user, defaults={"by_sign_on": True})
        audit.log(ACTOR, "sign_on.team_join", f"{user.username}: {team}")


def _set_role(user: User, given: list[Role]) -> None:
    raised = RaisedRole.objects.filter(user=user, given=user.role).first()
    own = Role(raised.own if raised else user.role)
    role = max([own, *given], key=list(Role).index)
    if role != user.role:
        # The last admin is refused, and stays one until a login when there is another.
        with suppress(UserError):
            people.change_access(user, role=role, is_active=user.is_active, by=User(username=ACTOR))
    if user.role == own:
        RaisedRole.objects.filter(user=user).delete()
    else:
        RaisedRole.objects.update_or_create(user=user, defaults={"own": own, "given": user.role})
