"""Turn a connection into a GitHub App's, step by step as the admin comes back from GitHub."""

from datetime import timedelta
from itertools import count

from django.core import signing
from django.db import transaction
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.forges.github.app import GitHubApp
from reviews.gateways.vault import unseal
from reviews.models import Connection
from reviews.services import connections

GITHUB = Connection.Kind.GITHUB
# GitHub allows an hour from the manifest to the conversion.
STATE_LASTS = timedelta(hours=1)
_SALT = "ocr-web.github-app"


def is_unused(connection: Connection) -> bool:
    """Whether the connection is free for a new App. One with no token may still be in use."""
    is_reading = connection.repositories.exists() or connection.organisations.exists()
    return connection.kind == GITHUB and not connection.sealed_secret and not is_reading


def draft(name: str) -> Connection:
    """Choose the connection that the form offers: the named one if unused, or else a free name."""
    known = {connection.name: connection for connection in Connection.objects.all()}
    if name in known and is_unused(known[name]):
        return known[name]
    names = (f"github-{number}" if number > 1 else "github" for number in count(1))
    free = next(one for one in names if one not in known or is_unused(known[one]))
    return known.get(free) or Connection(name=free)


@transaction.atomic
def begin(name: str, url: str, actor: str) -> Connection:
    """Create the connection now, because the App's manifest needs its URLs. Safe to call twice."""
    known = Connection.objects.select_for_update().filter(name=name).first()
    connection = known if known and is_unused(known) else Connection(kind=GITHUB, name=name)
    return connections.save(connection, actor, url=url)


def state_for(connection: Connection, actor: str) -> str:
    return signing.dumps([connection.pk, connection.base_url, actor], salt=_SALT)


def recognise(state: str, actor: str) -> Connection:
    """The connection for which this admin went to GitHub within the last hour."""
    try:
        pk, url, starter = signing.loads(state, salt=_SALT, max_age=STATE_LASTS)
    except signing.BadSignature:
        pk = url = starter = None
    found = starter == actor and Connection.objects.filter(pk=pk, base_url=url, kind=GITHUB).first()
    if not found:
        raise UserError(
            _(
                "This answer from GitHub belongs to no App that you began to create in the last "
                "hour. Start again, and delete the unused App on GitHub if there is one."
            )
        )
    return found


def take_keys(connection: Connection, code: str, actor: str) -> None:
    """Exchange GitHub's code for the App's keys, and store them. Stored keys are not replaced."""
    if connection.sealed_secret:
        return
    with GitHubApp(connection.base_url, "") as github:
        keys = github.convert(code)
    with transaction.atomic():
        rows = Connection.objects.select_for_update().filter(sealed_secret="")
        for row in rows.filter(pk=connection.pk, base_url=connection.base_url):
            options = {"app_id": keys.app_id, "installation_id": ""}
            secrets = {"secret": keys.private_key, "webhook_secret": keys.webhook_secret}
            connections.save(row, actor, options=options, **secrets)


def _client(connection: Connection) -> GitHubApp:
    if not (connection.options.get("app_id") and connection.sealed_secret):
        raise UserError(_("This connection has no GitHub App."))
    key = unseal(connection.sealed_secret)
    return GitHubApp(connection.base_url, key, connection.options["app_id"])


def install_url(connection: Connection) -> str:
    with _client(connection) as github:
        return github.install_url()


def note_installation(connection: Connection, claimed_id: str, actor: str) -> str:
    """Store the ID of the App's installation on its owner's account. Return the account, or ""."""
    with _client(connection) as github:
        found = github.own_installation(claimed_id)
    if not found:
        return ""
    stored = connection.options.get("installation_id")
    if stored != found.id:
        with transaction.atomic():
            for row in Connection.objects.select_for_update().filter(pk=connection.pk):
                connections.save(row, actor, options={"installation_id": found.id})
    return found.account
