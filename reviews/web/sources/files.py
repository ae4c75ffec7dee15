"""One stored file with its findings, and the pages that correct or remove an upload."""

from collections.abc import Sequence

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Artifact, Repository
from reviews.queries.findings import all_findings
from reviews.queries.sources import job_of
from reviews.services.collect.amend.contents import finding_ids_in
from reviews.services.collect.amend.plan import was_read
from reviews.services.collect.amend.uploads import (
    amendment_of,
    correct_soon,
    corrections_of,
    preview_removal,
    remove_soon,
    state_of,
)
from reviews.services.collect.uploads import queue_follow_up
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.sources import wording
from reviews.web.sources.forms import CorrectionForm

FINDINGS_PER_PAGE = 50
COPIES_SHOWN = 10
CORRECTIONS_SHOWN = 10


@maintainers_post
def detail(request: HttpRequest, repo: str, pk: int) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    file = _find(source, pk)
    if "watch" in request.GET and (answer := _watched(request, file)):
        return answer
    if not file:
        return _gone(request, source)
    form = CorrectionForm(initial=file.context.model_dump())
    if request.method == "POST":
        form = CorrectionForm(request.POST, initial=file.context.model_dump())
        if form.is_valid() and (corrected := _correct(request, file, form)):
            return redirect(corrected)
    copies = source.artifacts.filter(fingerprint=file.fingerprint).exclude(fingerprint="")
    context = {
        **_work_on(file),
        "form": form,
        "copies": copies.exclude(pk=pk).defer("compressed").order_by("-id")[:COPIES_SHOWN],
        "corrections": corrections_of(file)[:CORRECTIONS_SHOWN],
        **_paged(request, finding_ids_in(file)),
    }
    return render(request, "reviews/sources/file.html", context)


def _work_on(file: Artifact) -> dict[str, object]:
    asked = amendment_of(file)
    is_busy = bool(asked) or file.state == Artifact.State.PENDING
    work = {"waiting": asked and state_of(asked), "job": job_of(file.repo) if is_busy else None}
    return {"repo": file.repo, "file": file, "is_busy": is_busy, **work}


def _watched(request: HttpRequest, file: Artifact | None) -> HttpResponse | None:
    """Answer the page's polling while a file is being imported or changed.

    Returns None once the import is done, so that the page updates its parts from a full response.
    """
    work = _work_on(file) if file else {}
    if work.get("is_busy"):
        return render(request, "reviews/sources/file_work.html", work)
    # A reload would lose what is being typed, but a page that waits for a change has no form.
    if not file or request.GET["watch"] == "change":
        return HttpResponse(headers={"HX-Refresh": "true"})
    return None


def _correct(request: HttpRequest, upload: Artifact, form: CorrectionForm) -> Artifact | None:
    # Only these are sent, so that a colleague's change to another field is never undone.
    changes = {
        name: typed
        for name, typed in form.cleaned_data.items()
        if typed != str(getattr(upload, name) or "")
    }
    try:
        done = correct_soon(upload, changes, actor_of(request))
    except UserError as error:
        form.add_error(None, str(error))
        return None
    queue_follow_up(upload.repo)
    wording.tell_of_correction(request, upload.repo, done)
    return _find(upload.repo, done.upload)


@requires(Role.MAINTAINER)
def remove(request: HttpRequest, repo: str, pk: int) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    if not (upload := _find(source, pk)):
        return _gone(request, source)
    with reporting_errors(request):
        if request.method != "POST":
            return _preview(request, upload)
        if "unread" in request.POST and was_read(upload):
            messages.warning(
                request,
                _("The file was imported in the meantime. Check again what would be deleted."),
            )
            return redirect(request.path)
        effects = remove_soon(upload, actor_of(request))
        queue_follow_up(source)
        about = {"name": upload.title}
        if effects is None:
            messages.info(request, _("%(name)s is being removed in the background.") % about)
        else:
            said = _("%(name)s was removed.") % about
            messages.success(request, " ".join([said, *wording.sentences_of(effects)]))
    return redirect(source)


def _preview(request: HttpRequest, upload: Artifact) -> HttpResponse:
    effects = preview_removal(upload)
    is_unread = upload.state == Artifact.State.PENDING and not was_read(upload)
    unread = _("This file has not been read yet. If you remove it, its findings never appear.")
    said = [unread] if is_unread else wording.sentences_of(effects)
    context = {
        "is_unread": is_unread,
        "repo": upload.repo,
        "question": _("Remove %(name)s?") % {"name": upload.title},
        "effects": [*said, _("This cannot be undone.")],
        "button": _("Remove the upload"),
        "cancel_url": upload.get_absolute_url(),
        **_paged(request, effects.removed_ids),
    }
    return render(request, "reviews/sources/file_removal.html", context)


def _find(source: Repository, pk: int) -> Artifact | None:
    return source.artifacts.defer("compressed").filter(pk=pk).first()


def _gone(request: HttpRequest, source: Repository) -> HttpResponse:
    """Redirect from an upload that has been removed, which Back or an old tab can still lead to."""
    messages.info(request, _("That upload is no longer here. It may have been removed."))
    return redirect(source)


def _paged(request: HttpRequest, finding_ids: Sequence[str]) -> dict[str, object]:
    page = Paginator(finding_ids, FINDINGS_PER_PAGE).get_page(request.GET.get("page"))
    found = all_findings().in_bulk(page.object_list)
    return {"page": page, "findings": [found[id] for id in page if id in found]}
