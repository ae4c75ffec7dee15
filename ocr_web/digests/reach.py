"""Work out which repositories a digest may cover. This is done again for every digest."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from ocr_web.accounts.wording import listed
from ocr_web.digests.models import Subscription
from reviews.domain.access import Repos, Role, common
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.scoping import current


class Stopped(UserError):
    """The subscription cannot be sent at present. The message says why."""


@dataclass(frozen=True)
class Reach:
    """The repositories that one digest covers, and the label that names them in its text."""

    repos: Repos
    label: str
    query: dict[str, list[str]]
    """What narrows a page to these repositories."""


@current.everything()
def reach_of(subscription: Subscription) -> Reach:
    """Return the chosen repositories that the subscription's owner may read now."""
    _refuse_if_stopped(subscription)
    readable, team = subscription.grant.repos(Role.VIEWER), subscription.team
    chosen = frozenset(team.repos.values_list("pk", flat=True)) if team else subscription.limit
    rows = list(Repository.objects.values_list("pk", "name", "is_restricted"))
    if chosen is None and subscription.channel_id and any(restricted for *_, restricted in rows):
        # Nobody knows who reads a channel, so it gets a restricted repository only by choice.
        chosen = frozenset(pk for pk, _name, restricted in rows if not restricted)
    repos = common(readable, chosen)
    if repos is not None and not repos:
        raise Stopped(_("It covers no repository that its reader may see."))
    if chosen is None:
        said = _("all repositories") if repos is None else _("all your repositories")
        return Reach(repos, said, {})
    if team and repos == chosen:
        return Reach(repos, _("team %s") % team.name, {"team": [team.name]})
    names = [name for pk, name, _restricted in rows if pk in (repos or ())]
    return Reach(repos, listed(names), {"repo": names})


def _refuse_if_stopped(subscription: Subscription) -> None:
    if not subscription.grant.allows(Role.VIEWER):
        raise Stopped(_("Its owner is deactivated."))
    if not (subscription.address or subscription.channel_id):
        raise Stopped(_("Its chat channel was removed."))
    if subscription.channel_id and not subscription.grant.allows(Role.ADMIN):
        raise Stopped(_("Only an admin may send a digest to a chat channel."))
