"""The pages that list, edit, test and remove connections, and attach one to a repository."""

from collections.abc import Iterator

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.forges.registry import FORGES
from reviews.models import Connection, Job, Repository
from reviews.models.connections import kinds
from reviews.services import audit, connections, jobs, outbox
from reviews.services.forge import github_app, origins
from reviews.services.forge.git_access import shares_host
from reviews.web.access import requires
from reviews.web.actions import actor_of, public_url, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.listing import PAGE_SIZE
from reviews.web.sources.connection_forms import FORMS, ConnectionForm, ForgeForm

Kind = Connection.Kind
EVENTS_SHOWN = 20
_shows_then_acts = require_http_methods(["GET", "HEAD", "POST"])


@requires(Role.ADMIN)
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    waiting = outbox.undelivered().select_related("connection", "finding").order_by("-id")
    listed = list(Connection.objects.prefetch_related("repositories", "faults__repo"))
    untroubled = [one for one in listed if not (one.is_blocked or one.is_failing)]
    context = {
        "connections": listed,
        "working": sum(bool(one.last_success_at) for one in untroubled),
        "untested": sum(not one.last_success_at for one in untroubled),
        "kinds": kinds(),
        "forges": FORGES,
        "page": Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page")),
        "has_errors": waiting.exclude(error="").exists(),
        "has_given_up": outbox.given_up().exists(),
    }
    return render(request, "reviews/connections/list.html", context)


@requires(Role.ADMIN)
@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    count = (troubled := outbox.undelivered().exclude(error="")).count()
    outbox.again(troubled)
    said = ngettext("%d call was queued again.", "%d calls were queued again.", count)
    messages.success(request, said % count)
    return redirect("connections")


@requires(Role.ADMIN)
@_shows_then_acts
def discard(request: HttpRequest) -> HttpResponse:
    """Discard the calls that can never work, such as a link to a mistyped ticket key."""
    count = (failed := outbox.given_up()).count()
    if request.method == "POST":
        outbox.discard(failed)
        audit.log(actor_of(request), "connection.discard", count)
        said = ngettext("%d failed call was discarded.", "%d failed calls were discarded.", count)
        messages.success(request, said % count)
        return redirect("connections")
    question = ngettext("Discard %d failed call?", "Discard %d failed calls?", count) % count
    effects = [_("They are not tried again. Calls that are still being tried stay.")]
    return preview(request, question, effects, _("Discard"), reverse("connections"))


@requires(Role.ADMIN)
@_shows_then_acts
def edit(request: HttpRequest, pk: int = 0, kind: str = "") -> HttpResponse:
    if request.method != "POST":
        found = _connection(Connection.objects.all(), pk, kind)
        return _edit_page(request, found, _form_for(found))
    with transaction.atomic():
        found = _connection(Connection.objects.select_for_update(), pk, kind)
        form = _form_for(found, request.POST)
        try:
            if form.is_valid() and _save(request, found, form):
                return redirect("connections")
        except UserError as error:
            form.add_error(None, str(error))
    form.withhold_secrets()
    return _edit_page(request, found, form)


def _connection(rows: QuerySet[Connection], pk: int, kind: str) -> Connection:
    found = get_object_or_404(rows, pk=pk) if pk else Connection(kind=kind, name=kind)
    if found.kind not in FORMS:
        raise Http404
    return found


def _form_for(found: Connection, data: QueryDict | None = None) -> ConnectionForm:
    initial = {"name": found.name, "url": found.base_url or connections.default_url(found.kind)}
    return FORMS[found.kind](data, initial=initial | found.options)


def _save(request: HttpRequest, found: Connection, form: ConnectionForm) -> bool:
    """Save the connection. False if the person must first confirm a change of host."""
    changes = form.changes()
    drops_token = not changes["secret"] and connections.drops_token(found, changes["url"])
    warning = _(
        "%(url)s is on another host, so saving drops the stored token. Enter a token for the new "
        "host, or save without one."
    )
    effects = [warning % changes] if drops_token else []
    if not form.confirms(effects + origins.effects_of_moving(found, changes["url"])):
        return False
    found.name = form.cleaned_data["name"]
    connections.save(found, actor_of(request), **changes)
    if drops_token:
        messages.warning(request, _("Saved. The host changed, so the stored token was dropped."))
    else:
        messages.success(request, _("Saved."))
    return True


def _edit_page(request: HttpRequest, found: Connection, form: ConnectionForm) -> HttpResponse:
    has_hook = found.pk and "webhook_secret" in form.fields
    hook = public_url(request, reverse("webhook", args=[found.pk])) if has_hook else ""
    context = {"connection": found, "form": form, "webhook_url": hook, "forges": FORGES}
    if found.pk and found.kind in FORGES:
        events = found.events.select_related("repo").order_by("-id")[:EVENTS_SHOWN]
        context |= {"is_forge": True, "events": events}
    if found.kind == Kind.GITHUB:
        context["offers_app"] = not found.pk or github_app.is_unused(found)
    return render(request, "reviews/connections/edit.html", context)


@requires(Role.ADMIN)
@require_POST
def test(request: HttpRequest, pk: int) -> HttpResponse:
    with reporting_errors(request):
        messages.success(request, connections.check(get_object_or_404(Connection, pk=pk)))
    return redirect("connections")


@requires(Role.ADMIN)
@_shows_then_acts
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Connection, pk=pk)
    if request.method == "POST":
        connections.remove(found, actor_of(request))
        messages.success(request, _("The connection %s was removed.") % found.name)
        return redirect("connections")
    question = _("Remove the connection %s?") % found.name
    button, back = _("Remove this connection"), reverse("connection", args=[pk])
    return preview(request, question, _removal_effects(found), button, back)


def _removal_effects(found: Connection) -> Iterator[str]:
    yield _("Its URL and credentials are deleted.")
    if found.sealed_webhook_secret:
        yield _("Its webhook URL stops working. A new connection gets a different URL.")
    if names := ", ".join(repo.name for repo in found.repositories.all()):
        yield _("Pull requests and CI artifacts are no longer read for: %s.") % names
        yield _("The findings, threads and verdicts that it collected stay.")
    if any(not repo.sealed_token and shares_host(repo) for repo in found.repositories.all()):
        yield _("Private repositories that have no token of their own can no longer be fetched.")
    if names := ", ".join(one.name for one in found.organisations.all()):
        yield _("New repositories are no longer added from: %s.") % names
    if found.kind == Kind.JIRA:
        yield _("Tickets are no longer read, created, linked or moved.")
        yield _("Findings keep their tickets and links, and none can be filed a second time.")
    if found.kind == Kind.SENTRY:
        yield _("Errors are no longer fetched. Stored errors keep their matches and links.")
    if count := outbox.undelivered().filter(connection=found).count():
        dropped = ngettext(
            "%d call that was not delivered is dropped.",
            "%d calls that were not delivered are dropped.",
            count,
        )
        yield dropped % count


@requires(Role.ADMIN)
@require_POST
@transaction.atomic
def attach(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository.objects.select_for_update(no_key=True), name=repo)
    form = ForgeForm(request.POST, initial=vars(source) | {"forge": source.forge_id})
    try:
        if form.is_valid() and _attach(request, source, form):
            return redirect(source)
    except UserError as error:
        form.add_error("project", str(error))
    return render(request, "reviews/connections/forge.html", {"repo": source, "form": form})


def _attach(request: HttpRequest, repo: Repository, form: ForgeForm) -> bool:
    """Attach the forge. False if the person must first confirm that verdicts may be retracted."""
    forge, artifacts = form.cleaned_data["forge"], form.cleaned_data["ci_artifacts"]
    project = connections.project_for(repo, forge, form.cleaned_data["project"]) if forge else ""
    if not form.confirms(origins.effects(repo, forge, project)):
        return False
    connections.attach(repo, forge, project, artifacts, actor_of(request))
    jobs.enqueue(repo, Job.Kind.SYNC)
    level = messages.WARNING if form.effects else messages.SUCCESS
    messages.add_message(request, level, " ".join([_("Saved."), *form.effects[:2]]))
    return True
