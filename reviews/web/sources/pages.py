"""The list of repositories, and one repository."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Job, Repository
from reviews.pull_requests.posts import unread_posts
from reviews.queries.sources import files_of, states_of, totals_of
from reviews.services import jobs, removal, repositories
from reviews.services.locks import lock_rows
from reviews.web.access import requires
from reviews.web.actions import actor_of, public_url
from reviews.web.changes.edits import LOADED
from reviews.web.sources import wording
from reviews.web.sources.connection_forms import ForgeForm
from reviews.web.sources.forms import AddForm, SettingsForm

FILES_PER_PAGE = 20
MOST_UNFILTERED = 8


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return _listed(request)


def _listed(request: HttpRequest, form: AddForm | None = None) -> HttpResponse:
    repos, find = list(Repository.objects.all()), request.GET.get("find", "").strip()
    states = states_of([repo for repo in repos if find.casefold() in repo.name.casefold()])
    context = {
        "states": states,
        "totals": totals_of(states),
        "busy": any(state.job for state in states),
        "form": form or AddForm(),
        "has_sample": any(repo.is_sample for repo in repos),
        "find": find,
        "has_filter": bool(find) or len(repos) > MOST_UNFILTERED,
    }
    return render(request, "reviews/sources/list.html", context)


@requires(Role.ADMIN)
@require_POST
def add(request: HttpRequest) -> HttpResponse:
    form = AddForm(request.POST)
    if form.is_valid():
        given, asked_at = dict(form.cleaned_data), timezone.now()
        is_restricted = given.pop("restricted")
        try:
            # One transaction, so that nobody sees it open before it is restricted.
            with transaction.atomic():
                if is_for_uploads := given["name"] and not given["source"]:
                    repo = repositories.ensure_repository(given["name"])
                else:
                    repo = repositories.register(**given, actor=actor_of(request))
                if is_restricted:
                    repositories.set_restricted([repo], True, actor_of(request))
            if not is_for_uploads:
                jobs.enqueue(repo, Job.Kind.SYNC)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            is_new = repo.created_at >= asked_at
            said = _("%(name)s was added.") if is_new else _("%(name)s was here already.")
            more = " " + _("It is restricted to its teams.") if is_restricted else ""
            messages.success(request, said % {"name": repo.name} + more)
            return redirect(repo)
    return _listed(request, form)


@require_safe
def detail(request: HttpRequest, repo: str) -> HttpResponse:
    # The page polls while a repository is being deleted, and must not be left at that.
    if "HX-Request" in request.headers and not Repository.objects.filter(name=repo).exists():
        messages.info(request, _("%s is no longer here. It has been deleted.") % repo)
        return HttpResponse(headers={"HX-Redirect": reverse("sources")})
    source = get_object_or_404(Repository, name=repo)
    shown = request.GET.get("files", "")
    files = files_of(source, shown)
    context = {
        "repo": source,
        "state": states_of([source])[0],
        "shown": shown,
        "unread_posts": unread_posts().filter(repo=source).count(),
        "page": Paginator(files, FILES_PER_PAGE).get_page(request.GET.get("page")),
        "upload_url": public_url(request, reverse("api-uploads", args=[source.name])),
    }
    return render(request, "reviews/sources/detail.html", context)


@requires(Role.MAINTAINER)
@require_POST
def sync(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    jobs.enqueue(source, Job.Kind.SYNC)
    messages.info(request, _("A sync was requested. Its progress and result appear below."))
    return redirect(source)


@requires(Role.ADMIN)
def configure(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    form, moving = SettingsForm(initial=vars(source)), {}
    if request.method == "POST":
        with transaction.atomic():
            lock_rows(source)
            source.refresh_from_db()
            form = SettingsForm(request.POST, initial=vars(source))
            try:
                if form.is_valid() and not (moving := _unconfirmed_move(request, source, form)):
                    _save(request, source, form)
                    return redirect(source)
            except UserError as error:
                form.add_error(None, str(error))
        form.keep_typed_token()
    forge_form = ForgeForm(initial=vars(source) | {"forge": source.forge_id})
    context = {"repo": source, "form": form, "forge_form": forge_form, **moving}
    return render(request, "reviews/sources/settings.html", context)


def _unconfirmed_move(
    request: HttpRequest, repo: Repository, form: SettingsForm
) -> dict[str, object]:
    """Return the warnings to confirm before the git source is replaced, or {} to go ahead.

    A script that posts without loading the page is not asked to confirm.
    """
    found = repositories.source_of(form.cleaned_data["source"])
    is_confirmed = LOADED not in request.POST or request.POST.get("move_to") == found.location
    if is_confirmed or repo.source in ("", found.location):
        return {}
    is_token_given = bool(found.token) or form.changes()["token"] is not None
    keeps_token = is_token_given or repositories.is_same_host(repo, found)
    effects = wording.consequences_of_moving(repo, found.location, keeps_token)
    return {"move_to": found.location, "consequences": effects}


def _save(request: HttpRequest, repo: Repository, form: SettingsForm) -> None:
    old_source, had_token = repo.source, bool(repo.sealed_token)
    repositories.configure(repo, **form.changes(), actor=actor_of(request))
    jobs.enqueue(repo, Job.Kind.SYNC)
    said = [_("Saved.")]
    if old_source not in ("", repo.source):
        said.append(_("%s is no longer read. Findings and verdicts were kept.") % old_source)
    if had_token and not repo.sealed_token:
        said.append(_("The stored token was forgotten."))
    messages.success(request, " ".join(said))


@requires(Role.ADMIN)
def remove(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    if request.method != "POST":
        effects = wording.losses_of([source])
        context = {"repo": source, "state": states_of([source])[0], "effects": effects}
        return render(request, "reviews/sources/removal.html", context)
    if request.POST.get("name", "").strip() != source.name:
        messages.error(request, _("Type the repository's name to delete it."))
        return redirect("source-remove", source.name)
    if removal.remove_soon(source, actor_of(request)):
        messages.success(request, _("%(name)s was deleted.") % {"name": repo})
    else:
        said = _(
            "%(name)s is being deleted. Its data stays visible until the deletion has finished."
        )
        messages.info(request, said % {"name": repo})
    return redirect("sources")
