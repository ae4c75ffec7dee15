"""The Recurring page, and the pages that list, edit, import and delete patterns."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from knowledge.models import Pattern
from knowledge.queries.groups import Recurring, recurring
from knowledge.queries.patterns import PastCode, drafted_pattern, histories
from knowledge.services import patterns
from knowledge.services.policy_entries import Slot
from knowledge.services.policy_moves import moving
from knowledge.web import ledes
from knowledge.web.removal import policy_effects, warn_of
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.policy import schema
from reviews.formats.source_file import decode
from reviews.models import Finding
from reviews.queries.findings import all_findings
from reviews.scoping import current
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository, url_for
from reviews.web.changes.edits import LOADED, EditForm
from reviews.web.changes.preview import preview
from reviews.web.context import Scope
from reviews.web.fields import CATEGORIES, SEVERITIES, Lines, choice, line, prose
from reviews.web.tuning.forms import PartForm

GROUPS_PER_PAGE = 20
MAX_EXAMPLES = 50


class PatternForm(EditForm, PartForm):
    model = schema.Pattern
    id = line(
        gettext_lazy("ID"), gettext_lazy("A short unique name, such as no-eval."), required=True
    )
    severity = choice(gettext_lazy("Severity"), SEVERITIES)
    category = choice(gettext_lazy("Category"), CATEGORIES)
    regex = forms.CharField(
        label=gettext_lazy("Regular expression"),
        help_text=gettext_lazy("In RE2 syntax, which has no lookarounds or backreferences."),
        strip=False,
        max_length=2000,
        widget=forms.TextInput(attrs={"class": "mono", "spellcheck": "false"}),
    )
    message = prose(
        gettext_lazy("Message"), gettext_lazy("What the finding says when code matches.")
    )
    fix = prose(gettext_lazy("Fix"), gettext_lazy("What the author should do instead."))
    paths = Lines(
        label=gettext_lazy("Paths"),
        required=False,
        help_text=gettext_lazy(
            "One gitignore pattern per line, such as src/auth/**. Leave it empty for all files."
        ),
    )
    cwe = line("CWE", gettext_lazy("The ID of the security weakness, such as CWE-95."))
    link = forms.CharField(label=gettext_lazy("Link"), required=False, max_length=2000)

    def value(self) -> schema.Data:
        return {name: value for name, value in super().value().items() if name != LOADED}

    def pattern(self) -> schema.Pattern:
        return schema.Pattern(**self.value())


@require_safe
def groups(request: HttpRequest) -> HttpResponse:
    scope = Scope(request)
    found = recurring(scope.repo, period=scope.period)
    page = Paginator(found, GROUPS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "lede": ledes.of_groups(found), "max_examples": MAX_EXAMPLES}
    return render(request, "knowledge/patterns/groups.html", context)


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    if "yaml" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="patterns.yaml"'}
        return HttpResponse(patterns.export_text(), "application/yaml", headers=headers)
    rows = histories(Pattern.objects.all(), Scope(request).repo)
    context = {"rows": rows, "lede": ledes.of_patterns(rows)}
    return render(request, "knowledge/patterns/list.html", context)


@maintainers_post
def edit(request: HttpRequest, pk: int = 0) -> HttpResponse:
    """Show the pattern form beside the past findings that it matches.

    Typing and "Try it" only run the trial. The Save and Send buttons save.
    """
    is_trial = "HX-Request" in request.headers
    is_saving = not is_trial and bool({"save", "send"} & request.POST.keys())
    pattern, examples, form = _filled(request, Pattern.objects.all(), pk)
    if form.is_valid() and is_saving:
        actor, saved = actor_of(request), None
        try:
            with moving(patterns.moves_of(pattern if pk else None, form.pattern()), actor):
                # Read again, now that nobody else can change it.
                pattern, examples, form = _filled(request, Pattern.objects.select_for_update(), pk)
                if form.is_valid():
                    saved = patterns.save(copy(pattern), form.pattern(), actor, examples)
        except UserError as error:
            saved = None
            form.add_error(None, str(error))
        if saved:
            return _saved(request, patterns.slot_of(pattern), saved)
    context: dict[str, Any] = {"form": form, "pattern": pattern, "examples": examples}
    if pk and not is_trial:
        context["warnings"] = patterns.policy_warnings(pattern)
    values = getattr(form, "cleaned_data", form.initial)
    if values.get("regex") and not {"regex", "paths"} & form.errors.keys():
        tried = {"regex": values["regex"], "paths": values.get("paths", ())}
        ids, scope = {finding.id for finding in examples}, Scope(request)
        context["trial"] = PastCode(scope.repo).trial(**tried, examples=ids, key=pattern.key)
        origin = {"pattern": pk} if pk else {"example": sorted(ids)}
        context["trial_url"] = reverse("pattern-findings", query=scope.parameters | origin | tried)
    return render(request, f"knowledge/patterns/{'trial' if is_trial else 'edit'}.html", context)


def _filled(
    request: HttpRequest, rows: QuerySet[Pattern], pk: int
) -> tuple[Pattern, list[Finding], PatternForm]:
    pattern = get_object_or_404(rows, pk=pk) if pk else Pattern()
    chosen = {"id__in": request.GET.getlist("example")[:MAX_EXAMPLES]}
    examples = list(all_findings().filter(**({"patterns": pattern} if pk else chosen)))
    initial = drafted_pattern(Recurring(examples)) if examples and not pk else pattern.entry
    return pattern, examples, PatternForm(request.POST or None, initial=initial)


def _saved(request: HttpRequest, slot: Slot, saved: Pattern) -> HttpResponse:
    messages.success(request, _("Saved."))
    if slot.id not in ("", saved.key):
        warn_of(request, slot.warnings(None))
    sent = _sent(request, [saved]) if "send" in request.POST else None
    return sent or redirect(saved.get_absolute_url() + Scope(request).query)


def _sent(request: HttpRequest, chosen: Iterable[Pattern]) -> HttpResponse | None:
    """Add patterns to the draft and redirect there.

    After an error, add a message and return None.
    """
    repo = scoped_repository(request)
    with reporting_errors(request):
        if not chosen:
            raise UserError(_("Choose at least one pattern."))
        patterns.send_to_policy(chosen, repo, actor_of(request))
        messages.success(request, _("Added to the draft."))
        return redirect(url_for("policy", repo, sheet="yaml"))
    return None


@requires(Role.MAINTAINER)
@require_POST
def import_files(request: HttpRequest) -> HttpResponse:
    if "starters" in request.POST:
        _report(request, patterns.add_starters(actor_of(request)))
    elif "files" not in request.FILES:
        messages.error(request, _("Choose a file to import."))
    for file in request.FILES.getlist("files"):
        try:
            done = patterns.import_text(decode(file.read(MAX_FILE_BYTES + 1)), actor_of(request))
        except UserError as error:
            messages.error(request, f"{file.name}: {error}")
        else:
            _report(request, done)
    return _to_library(request)


def _report(request: HttpRequest, done: patterns.Imported) -> None:
    count = len(done.patterns)
    said = ngettext("Imported %d pattern.", "Imported %d patterns.", count)
    messages.success(request, said % count)
    warn_of(request, done.warnings)


def _to_library(request: HttpRequest) -> HttpResponse:
    return redirect(reverse("patterns", query=Scope(request).parameters))


@requires(Role.MAINTAINER)
@require_POST
def send(request: HttpRequest) -> HttpResponse:
    chosen = Pattern.objects.filter(key__in=request.POST.getlist("key"))
    return _sent(request, chosen) or _to_library(request)


@requires(Role.MAINTAINER)
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    current.demand_everything()
    pattern = get_object_or_404(Pattern, pk=pk)
    slot = patterns.slot_of(pattern)
    if request.method != "POST":
        effects = [
            _("The pattern is deleted for good, for every repository. Its findings stay."),
            *policy_effects(slot, pattern.entry, None),
        ]
        question = _("Delete the pattern %s?") % pattern
        cancel_url = pattern.get_absolute_url() + Scope(request).query
        return preview(request, question, effects, _("Delete"), cancel_url)
    with reporting_errors(request):
        patterns.remove(pattern, actor_of(request))
        messages.success(request, _("Deleted “%s”.") % pattern)
        warn_of(request, slot.warnings(None))
    return _to_library(request)
