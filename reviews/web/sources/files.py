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
from reviews.services.collect.amend.contents import finding_ids_in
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
    if not (file := _find(source, pk)):
        return _gone(request, source)
    form = CorrectionForm(initial=file.context.model_dump())
    if request.method == "POST":
        form = CorrectionForm(request.POST, initial=file.context.model_dump())
        if form.is_valid() and (corrected := _correct(request, file, form)):
            return redirect(corrected)
    waiting = amendment_of(file)
    copies = source.artifacts.filter(fingerprint=file.fingerprint).exclude(fingerprint="")
    context = {
        "repo": source,
        "file": file,
        "form": form,
        "waiting": waiting and state_of(waiting),
        "copies": copies.exclude(pk=pk).defer("compressed").order_by("-id")[:COPIES_SHOWN],
        "corrections": corrections_of(file)[:CORRECTIONS_SHOWN],
        **_paged(request, finding_ids_in(file)),
    }
    return render(request, "reviews/sources/file.html", context)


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
    context = {
        "repo": upload.repo,
        "question": _("Remove %(name)s?") % {"name": upload.title},
        "effects": [*wording.sentences_of(effects), _("This cannot be undone.")],
        "button": _("Remove the upload"),
        "cancel_url": upload.get_absolute_url(),
        **_paged(request, effects.removed_ids),
    }
    return render(request, "reviews/sources/file_removal.html", context)


def _find(source: Repository, pk: int) -> Artifact | None:
    return source.artifacts.defer("compressed").filter(pk=pk).first()


def _gone(request: HttpRequest, source: Repository) -> HttpResponse:
    """Back and a colleague's open page both lead here after a removal."""
    messages.info(request, _("That upload is no longer here. It may have been removed."))
    return redirect(source)


def _paged(request: HttpRequest, finding_ids: Sequence[str]) -> dict[str, object]:
    page = Paginator(finding_ids, FINDINGS_PER_PAGE).get_page(request.GET.get("page"))
    found = all_findings().in_bulk(page.object_list)
    return {"page": page, "findings": [found[id] for id in page if id in found]}
