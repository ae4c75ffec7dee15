"""The pages on which maintainers edit and publish a guide."""

import re
from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import messages
from django.core.validators import MaxLengthValidator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from knowledge.curating import editing, proposing, publishing
from knowledge.curating.applying import Entry
from knowledge.curating.editing import Action, Change, Name, Wish
from knowledge.curating.models import GuidePublication
from knowledge.queries.guide.compose import folder_of
from knowledge.queries.guide.parts import Area
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.quoting import shortened
from reviews.web import markup
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository
from reviews.web.changes.edits import EditForm
from reviews.web.changes.undo import offer_undo
from reviews.web.fields import prose

_DONE = {
    Action.HIDE: gettext_lazy("“%s” is hidden."),
    Action.SHOW: gettext_lazy("“%s” is no longer hidden."),
    Action.REWORD: gettext_lazy("“%s” is reworded."),
    Action.RESTORE: gettext_lazy("“%s” has its original wording again."),
    Action.BEFORE: gettext_lazy("“%s” is moved up."),
    Action.AFTER: gettext_lazy("“%s” is moved down."),
    Action.RESET: gettext_lazy("“%s” has its original order again."),
    Action.DISCARD: gettext_lazy("The edit to “%s” is discarded."),
}


class WordingForm(EditForm):
    title = forms.CharField(
        label=gettext_lazy("Title"),
        max_length=editing.MAX_TITLE_CHARS,
        widget=forms.Textarea(attrs={"rows": 2, "class": "words"}),
    )
    text = prose(gettext_lazy("Text"), "Markdown", rows=6)
    text.validators.append(MaxLengthValidator(editing.MAX_TEXT_CHARS))


def _area(request: HttpRequest) -> Area:
    if not (repo := scoped_repository(request)):
        raise Http404
    return Area(repo, folder_of(request.GET.get("path", "")))


def _name(given: QueryDict) -> Name:
    return Name(*(given.get(field, "") for field in Name._fields))


def _numbers(request: HttpRequest, field: str) -> list[int]:
    return [int(n[:18]) for n in request.POST.getlist(field)[:100] if n.isdecimal()]


def _told(request: HttpRequest, area: Area, action: Action, change: Change) -> None:
    if not (change.added or change.retired):
        messages.info(request, _("Nothing was changed, because the guide already has that change."))
    elif action == Action.UNDO:
        messages.success(request, _("The change is undone."))
    else:
        ids = {"added": [*map(str, change.added)], "retired": [*map(str, change.retired)]}
        said = _DONE[action] % shortened(change.subject, 80)
        offer_undo(
            request, said, area.url("guide-edit"), action=Action.UNDO, place=change.place, **ids
        )


def _to_the_editor(area: Area, place: str = "") -> str:
    return area.url("guide", edit="1") + (place and f"#{quote(place)}")


@requires(Role.MAINTAINER)
@require_POST
def edit(request: HttpRequest) -> HttpResponse:
    """Handle the edit buttons. A button's value is its action, then for a move, an entry's key."""
    area, place = _area(request), ""
    word, _space, beside = request.POST.get("action", "").partition(" ")
    if word not in set(Action) - {Action.REWORD}:
        raise Http404
    change = Change(_numbers(request, "added"), _numbers(request, "retired"))
    wish = Wish(Action(word), _name(request.POST), beside, change=change)
    with reporting_errors(request):
        with editing.editor_of(area, actor_of(request)) as editor:
            change = editor.grant(wish)
        _told(request, area, wish.action, change)
        place = request.POST.get("place") or change.place
    return redirect(_to_the_editor(area, place))


@requires(Role.MAINTAINER)
def reword(request: HttpRequest) -> HttpResponse:
    area, name, context = _area(request), _name(request.GET), dict[str, Any]()
    entry, form = None, WordingForm(request.POST or None)
    try:
        if request.method == "POST" and "propose" not in request.POST:
            with editing.editor_of(area, actor_of(request)) as editor:
                entry = editing.entry_of(editor.review, name)
                form = _form(entry, request.POST)
                change = editor.reword(entry, **form.cleaned_data) if form.is_valid() else None
            if change:
                _told(request, area, Action.REWORD, change._replace(place=entry.id))
                return redirect(_to_the_editor(area, entry.id))
        else:
            entry = editing.entry_of(editing.review_of(area), name)
            form = _form(entry, request.POST or None)
            if request.method == "POST":
                proposal = proposing.propose(area.repo, entry, actor_of(request))
                context = {"proposal": proposal, "typed": _typed(entry, request.POST)}
                filled = request.POST.copy()
                filled["title"], filled["text"] = proposal.title, proposal.text
                form = _form(entry, filled)
    except UserError as error:
        if request.method != "POST":
            messages.error(request, str(error))
            return redirect(_to_the_editor(area))
        context = {"refusal": str(error)}
    context |= {"area": area, "repo": area.repo, "entry": entry, "form": form}
    context["can_propose"] = entry and proposing.can_propose(entry)
    return render(request, "knowledge/guide/reword.html", context)


def _form(entry: Entry, data: QueryDict | None) -> WordingForm:
    return WordingForm(data, initial={"title": entry.item.title, "text": entry.item.text})


def _typed(entry: Entry, data: QueryDict) -> str:
    """Return what the maintainer had typed, which a model's proposal is about to replace.

    It is empty if they had not changed the entry's wording.
    """
    typed = "\n\n".join(data.get(field, "") for field in ("title", "text"))
    return "" if typed.split() == f"{entry.item.title} {entry.item.text}".split() else typed


@requires(Role.MAINTAINER)
def publish(request: HttpRequest) -> HttpResponse:
    area, path, seen, refusal = _area(request), request.GET.get("file", ""), None, ""
    last = publishing.latest(area.repo, area.folder)
    is_waiting = last and last.state == GuidePublication.State.PENDING
    try:
        if request.method == "POST" or not is_waiting:
            seen = publishing.preview(area.repo, area.folder, path, "fetch" in request.POST)
        if seen and request.method == "POST":
            if "fetch" not in request.POST:
                shown, overwrite = request.POST.get("shown", ""), "overwrite" in request.POST
                publishing.request(seen, actor_of(request), shown, overwrite)
            return redirect(area.url("guide-publish", file=seen.path))
    except UserError as error:
        refusal = str(error)
    context = {"area": area, "repo": area.repo, "seen": seen, "refusal": refusal, "last": last}
    context |= {
        "outcome": last and publishing.outcome_of(last),
        "is_merged": last and last.branch and seen and not seen.diff,
        "document": seen and _as_html(seen.text),
    }
    context |= {"file": seen.path if seen else path or publishing.path_for(area.repo, area.folder)}
    return render(request, "knowledge/guide/publish.html", context)


def _as_html(text: str) -> SafeString:
    """Render the preview. Relative links work only in the repository, so they become tooltips."""
    allowance, (_comment, *parts) = markup.Allowance(), re.split(r"\n(?=##? )", text)
    html = "".join(markup.markdown(part, allowance) for part in parts)
    return mark_safe(re.sub(r'<a href="(?!https?:|mailto:)', '<a title="', html))
