"""The guide page, and the views that open and remove its notes."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from knowledge.curating.editing import review_of
from knowledge.models import Pin
from knowledge.queries.guide.compose import as_markdown, folder_of, is_known
from knowledge.queries.guide.parts import Area
from knowledge.services import pins
from knowledge.web import ledes
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, back, public_url, scoped_repository
from reviews.web.changes.preview import preview
from reviews.web.context import Scope


@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    if repo is None and len(repos := Repository.objects.all()[:2]) == 1:
        repo = repos[0]
    if repo is None:
        return render(request, "knowledge/guide/choose.html")
    folder = request.GET.get("path", "")
    note, refusal = request.POST.get("text", ""), ""
    if request.method == "POST":
        try:
            pins.add(repo, folder, note, actor_of(request))
        except UserError as error:
            refusal = str(error)
        else:
            messages.success(request, _("The note was added."))
            return redirect(request.get_full_path())
    seen = review_of(Area(repo, folder_of(folder)))
    guide = seen.guide
    if "markdown" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="review-guide.md"'}
        text = as_markdown(guide, public_url(request, ""))
        return HttpResponse(text, "text/markdown; charset=utf-8", headers=headers)
    steps = guide.area.folder.split("/")
    crumbs = [(step, "/".join(steps[:n])) for n, step in enumerate(steps, 1) if step]
    context = {"guide": guide, "repo": repo, "crumbs": crumbs, "note": note, "refusal": refusal}
    is_editing = "edit" in request.GET and Scope(request).abilities.maintain
    context |= {"review": seen, "area": guide.area, "edit": "1" if is_editing else ""}
    contents = [section for section in guide.sections if not section.is_brief]
    context |= {"contents": contents, "is_known": is_known(guide.area)}
    context["lede"] = ledes.of_guide(guide)
    return render(request, "knowledge/guide/page.html", context)


@maintainers_post
def pin(request: HttpRequest, pk: int) -> HttpResponse:
    """Redirect to the guide that shows a note. A POST removes the note first."""
    found = get_object_or_404(Pin, pk=pk)
    if request.method == "POST":
        pins.remove(found, actor_of(request))
        messages.success(request, _("The note was removed."))
    return back(request, Area(found.repo, found.folder).url("guide"))


@requires(Role.MAINTAINER)
def remove_pin(request: HttpRequest, pk: int) -> HttpResponse:
    if request.method == "POST":
        return pin(request, pk)
    found = get_object_or_404(Pin, pk=pk)
    effects = [_("This note by %s is deleted for good:") % found.author, found.text]
    guide_url = Area(found.repo, found.folder).url("guide")
    return preview(request, _("Remove this note?"), effects, _("Remove the note"), guide_url)
