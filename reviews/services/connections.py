"""Save and test connections, create their clients, and record each success or failure."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import ValidationError

from reviews.domain.connections import DEFAULT_URLS, OPTIONS, checked_url
from reviews.domain.errors import UserError
from reviews.forges import registry
from reviews.forges.client import Forge
from reviews.gateways.http import SHAPE_ERRORS, Http, RateLimited, ServiceError
from reviews.gateways.trackers.jira import Jira
from reviews.gateways.trackers.sentry import Sentry
from reviews.gateways.vault import seal, unseal
from reviews.models import Connection, Delivery, Job, Repository
from reviews.models.connections import ForgeFault
from reviews.services import audit, jobs, outbox
from reviews.services.forge import origins
from reviews.services.links import projects

log = logging.getLogger(__name__)
Kind = Connection.Kind
FORGES = tuple(registry.FORGES)
H = TypeVar("H", bound=Http)
# A test is answered while the person waits, so it reads only this many repositories.
MAX_TESTED = 20
_EXPECTED = {
    "projects": gettext_lazy("Give at least one Jira project key, such as SHOP."),
    "organization": gettext_lazy("Give the organization's slug as it appears in Sentry's URLs."),
    "installation": gettext_lazy("The installation ID has only letters, digits and hyphens."),
    "app_id": gettext_lazy("The App ID has only letters, digits and dots."),
    "installation_id": gettext_lazy("The installation ID is a number."),
}


def default_url(kind: str) -> str:
    """Return the usual URL for this kind of connection, or "" if each installation has its own."""
    return registry.FORGES[kind].default_url if kind in FORGES else DEFAULT_URLS.get(kind, "")


def drops_token(connection: Connection, url: str) -> bool:
    """Whether saving this URL with no new token would delete the stored token."""
    has_token = connection.sealed_secret and connection.kind != Kind.ALERTS
    return bool(has_token and url and host_of(checked_url(url)) != host_of(connection.base_url))


def host_of(url: str) -> tuple[str, str]:
    return urlsplit(url).scheme, urlsplit(url).netloc.lower()


@transaction.atomic
def save(
    connection: Connection,
    actor: str,
    *,
    url: str = "",
    secret: str = "",
    webhook_secret: str = "",
    options: Mapping[str, Any] | None = None,
) -> Connection:
    """Create or update a connection.

    An empty value keeps the stored one, except that a stored token is dropped if the host changes.
    """
    address = checked_url(url or connection.base_url or default_url(connection.kind))
    values = _checked_options(connection, options or {})
    if connection.kind == Kind.JIRA:
        rule = "approved_status", "dry_run"
        is_same = all(values[name] == connection.options.get(name) for name in rule)
        now = timezone.now().replace(microsecond=0).isoformat()
        values["moving_since"] = connection.options["moving_since"] if is_same else now
        is_old_site = values["site_url"] == connection.options.get("site_url")
        if is_old_site and address != connection.base_url:
            values["site_url"] = ""
        projects.note_listed(connection, values["projects"])
    if connection.kind == Kind.ALERTS and address != connection.base_url:
        # A webhook's path is its credential.
        parts = urlsplit(address)
        secret, address = address, f"{parts.scheme}://{parts.netloc}"
    if host_of(address) != host_of(connection.base_url):
        connection.sealed_secret = ""
    connection.name = connection.name.strip() or connection.kind
    if Connection.objects.filter(name=connection.name).exclude(pk=connection.pk).exists():
        raise UserError(f"There is a connection named {connection.name!r} already.")
    if secret or address != connection.base_url:
        # Past successes and errors say nothing about the new URL and token.
        connection.last_success_at = connection.last_error_at = None
        connection.last_error = ""
    connection.sealed_secret = seal(secret.strip()) or connection.sealed_secret
    connection.sealed_webhook_secret = (
        seal(webhook_secret.strip()) or connection.sealed_webhook_secret
    )
    connection.base_url, connection.options = address, values
    connection.blocked_until = None
    connection.save()
    audit.log(actor, "connection.save", connection.name)
    if secret:
        outbox.again(connection.deliveries.filter(state=Delivery.State.FAILED))
        for fault in connection.faults.select_related("repo"):
            jobs.enqueue(fault.repo, Job.Kind.SYNC)
    if connection.kind == Kind.JIRA:
        for repo in Repository.objects.all():
            jobs.enqueue(repo, Job.Kind.INGEST)
    return connection


def _checked_options(connection: Connection, changes: Mapping[str, Any]) -> dict[str, Any]:
    kind = connection.kind
    shape = registry.FORGES[kind].options if kind in FORGES else OPTIONS[kind]
    try:
        return shape.model_validate(connection.options | dict(changes)).model_dump()
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        said = _EXPECTED.get(name, _("This value cannot be used."))
        if name not in shape.model_fields:
            said = _("This kind of connection has no such setting.")
        raise UserError(f"{name}: {said}") from error


@transaction.atomic
def remove(connection: Connection, actor: str) -> None:
    """Delete the credentials. Tickets, errors, threads and the links between them stay."""
    audit.log(actor, "connection.remove", connection.name)
    if connection.kind == Kind.JIRA:
        projects.note_removed(connection)
    outbox.discard(connection.deliveries.all())
    for repo in connection.repositories.all():
        _leave_forge(repo)
    connection.delete()


def project_for(repo: Repository, forge: Connection, given: str = "") -> str:
    """The project's path on the forge. By default it follows from the repository's URL."""
    is_remote = not repo.source.startswith("/")
    named = given or (repo.source if is_remote else "") or repo.name
    # A forge may be served under a path, which is no part of a project's name.
    return registry.FORGES[forge.kind].checked_project(named.removeprefix(f"{forge.base_url}/"))


@transaction.atomic
def attach(
    repo: Repository, forge: Connection | None, project: str, artifacts: Sequence[str], actor: str
) -> None:
    """Link a repository to a project on a forge. `origins.effects` previews the consequences."""
    project = project_for(repo, forge, project) if forge else ""
    if (forge, project) != (repo.forge, repo.project):
        _leave_forge(repo)
    elif list(artifacts) != repo.ci_artifacts:
        _forget_faults(repo.forge_faults.filter(part=ForgeFault.Part.ARTIFACTS))
    repo.forge, repo.project, repo.ci_artifacts = forge, project, list(artifacts)
    repo.save(update_fields=["forge", "project", "ci_artifacts"])
    audit.log(actor, "connection.attach", f"{forge or 'none'} {project}", repo)


def _leave_forge(repo: Repository) -> None:
    origins.leave(repo)
    _forget_faults(repo.forge_faults.all())
    if repo.forge and not repo.source:
        # With nothing else to sync, no later sync would clear the error.
        Repository.objects.filter(pk=repo.pk).update(last_error="")


def _forget_faults(faults: QuerySet[ForgeFault]) -> None:
    for fault in faults:
        row = Connection.objects.filter(pk=fault.connection_id, last_error=fault.error)
        row.update(last_error="", last_error_at=None)
    faults.delete()


@contextmanager
def calling(
    connection: Connection, client: Callable[[Connection], H], may_be_missing: bool = False
) -> Iterator[H]:
    """Provide the connection's client, and record whether the calls in the block succeed.

    A service whose rate limit has not ended is not called. With `may_be_missing`, a person typed
    the ID, so a 404 does not mark the connection as failing.
    """
    refuse_if_blocked(connection)
    row = Connection.objects.filter(pk=connection.pk)
    try:
        with client(connection) as service:
            yield service
    except SHAPE_ERRORS as error:
        log.exception("The work with the connection %s failed", connection.name)
        raise UserError(own_fault(error)) from error
    except UserError as error:
        if may_be_missing and isinstance(error, ServiceError) and error.status == 404:
            raise
        connection.blocked_until = error.until if isinstance(error, RateLimited) else None
        row.update(
            last_error=str(error),
            last_error_at=timezone.now(),
            blocked_until=connection.blocked_until,
        )
        if connection.blocked_until and connection.kind != Kind.ALERTS:
            outbox.alert("rate_limited", connection, str(error))
        raise
    row.update(last_success_at=timezone.now(), last_error="", last_error_at=None)


def refuse_if_blocked(connection: Connection) -> None:
    if connection.is_blocked and connection.blocked_until:
        left = connection.blocked_until - timezone.now()
        raise RateLimited(connection.get_kind_display(), left.total_seconds())


def own_fault(error: Exception) -> str:
    return f"A fault in ocr-web ({type(error).__name__}) stopped this. The log says more."


@contextmanager
def reading_forge(repo: Repository, part: ForgeFault.Part) -> Iterator[Forge]:
    """Provide the client for a repository's forge.

    A failure is recorded, and is shown until this part of this repository has been read
    successfully.
    """
    assert repo.forge
    try:
        with calling(repo.forge, forge_client) as forge:
            yield forge
    except ServiceError as error:
        # The repository may have been given another forge, or none, while this one was called.
        is_ours = repo.forge.repositories.filter(pk=repo.pk, project=repo.project).exists()
        if is_ours and not isinstance(error, RateLimited):
            fault = {"connection": repo.forge, "error": str(error)}
            repo.forge_faults.update_or_create(part=part, defaults=fault)
        raise
    repo.forge_faults.filter(part=part).delete()


@contextmanager
def calling_jira(connection: Connection, may_be_missing: bool = False) -> Iterator[Jira]:
    """Like `calling`, for Jira. It also fetches the site's URL if only the API's URL is known."""
    with calling(connection, jira_client, may_be_missing) as jira:
        if not connection.link_url:
            # Tickets work without it, and a test of the connection says that it is missing.
            with suppress(UserError):
                _note_site(connection, jira.site_url())
        yield jira


@transaction.atomic
def _note_site(connection: Connection, url: str) -> None:
    rows = Connection.objects.select_for_update()
    for row in rows.filter(pk=connection.pk, base_url=connection.base_url):
        connection.options = row.options = row.options | {"site_url": row.link_url or url}
        row.save(update_fields=["options"])


def forge_client(connection: Connection) -> Forge:
    if connection.kind not in FORGES:
        raise ServiceError(f"{connection.name} is not a forge.", 400)
    client = registry.FORGES[connection.kind].client
    return client(connection.base_url, unseal(connection.sealed_secret), **connection.options)


def jira_client(connection: Connection) -> Jira:
    return Jira(connection.base_url, unseal(connection.sealed_secret), connection.options["email"])


def sentry_client(connection: Connection) -> Sentry:
    return Sentry(connection.base_url, unseal(connection.sealed_secret), **connection.options)


def send_alert(connection: Connection, payload: Mapping[str, str]) -> None:
    with calling(connection, lambda _: Http("The webhook", connection.base_url)) as webhook:
        webhook.send("POST", unseal(connection.sealed_secret)[len(connection.base_url) :], payload)


def check(connection: Connection, project: str = "") -> str:
    if connection.kind in FORGES:
        with calling(connection, forge_client) as forge:
            said = forge.check(project)
        return said if project else f"{said} {_check_repositories(connection)}"
    if not connection.sealed_secret:
        return "It has no token, so it is never called."
    if connection.kind == Kind.JIRA:
        with calling_jira(connection) as jira:
            said = jira.check(connection.options["projects"])
        missing = _(
            "Jira did not give its site's URL. Enter it under “Site for links”, so that "
            "links to tickets work."
        )
        return said if connection.link_url else f"{said} {missing}"
    if connection.kind == Kind.SENTRY:
        with calling(connection, sentry_client) as sentry:
            return sentry.check()
    send_alert(connection, {"event": "test", "text": "ocr-web: this is a test."})
    return "A test alert was sent."


def _check_repositories(connection: Connection) -> str:
    """Test the connection's repositories, which a valid token may be unable to read."""
    repos = connection.repositories.alias(faults=Count("forge_faults")).order_by("-faults", "name")
    for repo in (tested := list(repos[:MAX_TESTED])):
        try:
            with reading_forge(repo, ForgeFault.Part.THREADS) as forge:
                forge.check_requests(repo.project)
            if repo.ci_artifacts:
                with reading_forge(repo, ForgeFault.Part.ARTIFACTS) as forge:
                    forge.archives(repo.project, repo.ci_artifacts, timezone.now())
        except ServiceError as error:
            if error.is_passing:
                raise
    if faults := list(connection.faults.select_related("repo").order_by("repo__name")):
        names = ", ".join(dict.fromkeys(fault.repo.project for fault in faults))
        said = _("The token signs in, but it cannot read %(projects)s. %(error)s")
        raise UserError(said % {"projects": names, "error": faults[0].error})
    if not tested:
        return _("No repository uses this connection yet, so none was tested.")
    counts = {"tested": len(tested), "all": repos.count()}
    return _("Repositories tested and readable: %(tested)d of %(all)d.") % counts
