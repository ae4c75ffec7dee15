"""The pages that list, show, edit and delete decisions."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from knowledge.models import Decision
from knowledge.queries.conclusions import conclusions_of
from knowledge.queries.decisions import (
    all_decisions,
    kind_of,
    policy_state,
    recorded_from,
    suggested_decisions,
)
from knowledge.services import decisions
from knowledge.services.policy_entries import is_same
from knowledge.services.policy_moves import moving
from knowledge.web import ledes
from knowledge.web.removal import policy_effects, warn_of
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.queries.findings import all_findings
from reviews.services.locks import lock_rows
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, reporting_errors, url_for
from reviews.web.changes.edits import EditForm
from reviews.web.changes.preview import preview
from reviews.web.context import Scope
from reviews.web.fields import Lines, line, prose
from reviews.web.listing import PAGE_SIZE

SUGGESTIONS_SHOWN = 5


class DecisionForm(EditForm):
    repo = forms.ModelChoiceField(
        Repository.objects.all(),
        to_field_name="name",
        empty_label=gettext_lazy("not set"),
        label=gettext_lazy("Repository"),
    )
    kind = forms.ChoiceField(
        label=gettext_lazy("What reviewers are told"),
        choices=[(k.value, k.label) for k in (Decision.Kind.SETTLED, Decision.Kind.LOOK_FOR)],
        required=False,
        widget=forms.RadioSelect,
    )
    title = line(gettext_lazy("Title"), required=True)
    reason = prose(gettext_lazy("Reason"), "Markdown", rows=8)
    reason.validators.append(MaxLengthValidator(decisions.MAX_REASON_CHARS))
    paths = Lines(
        label=gettext_lazy("Paths"),
        required=False,
        help_text=gettext_lazy(
            "One gitignore pattern per line, such as src/auth/**. Leave it empty for all files."
        ),
    )


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    repo = Scope(request).repo
    page = Paginator(all_decisions(repo), PAGE_SIZE).get_page(request.GET.get("page"))
    suggestions = suggested_decisions(repo)
    shown = suggestions if "suggestions" in request.GET else suggestions[:SUGGESTIONS_SHOWN]
    context = {"page": page, "suggestions": shown, "suggested": len(suggestions)}
    current = all_decisions(repo).filter(superseded_by=None).count()
    context["lede"] = ledes.of_decisions(current, len(suggestions))
    return render(request, "knowledge/decisions/list.html", context)


@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(all_decisions(), pk=pk)
    sources = all_findings().filter(decisions=decision)
    called_for = kind_of(sources)
    drafted = decisions.slot_of(decision).drafted()
    page = Paginator(sources, PAGE_SIZE).get_page(request.GET.get("page"))
    concluded = conclusions_of(page)
    context = {
        "decision": decision,
        "lede": ledes.of_decision(decision),
        "repo": decision.repo,
        "page": page,
        "sources": [(finding, concluded[finding.id]) for finding in page],
        "state": policy_state(decision),
        "is_drafted": any(is_same(copy.entry, decision.entry) for copy in drafted),
        "warnings": decisions.policy_warnings(decision),
        "silences_accepted": (decision.status, called_for)
        == (Decision.Kind.SETTLED, Decision.Kind.LOOK_FOR),
    }
    return render(request, "knowledge/decisions/detail.html", context)


@requires(Role.MAINTAINER)
@require_POST
def record(request: HttpRequest) -> HttpResponse:
    """Record findings as a decision in one click, in their threads' own words."""
    sources = list(all_findings().filter(id__in=request.POST.getlist("id")[:500]))
    with reporting_errors(request):
        if recorded_from(sources):
            messages.info(request, _("This was already recorded as a decision."))
        return redirect(decisions.record(sources, actor_of(request)))
    return back(request, "decisions")


@requires(Role.MAINTAINER)
def edit(request: HttpRequest, pk: int = 0) -> HttpResponse:
    decision, old, form = _filled(request, pk)
    if form.is_valid():
        try:
            with moving(decisions.moves_of(decision, supersedes=old), actor := actor_of(request)):
                # Read again, now that nobody else can change it.
                lock_rows(decision.repo)
                decision, old, form = _filled(request, pk)
                if form.is_valid():
                    return redirect(decisions.save(decision, actor, supersedes=old))
        except UserError as error:
            form.add_error(None, str(error))
    start = decision if pk else old
    context = {"form": form, "old": old, "repo": start and start.repo}
    return render(request, "knowledge/decisions/edit.html", context)


def _filled(request: HttpRequest, pk: int) -> tuple[Decision, Decision | None, DecisionForm]:
    """The decision with the form's values if they are valid, and the one that it supersedes."""
    decision = get_object_or_404(Decision, pk=pk) if pk else Decision()
    old_id = request.GET.get("supersedes", "")
    old = get_object_or_404(Decision, pk=int(old_id[:18])) if old_id.isdecimal() else None
    form = _form(request, decision if pk else old)
    if form.is_valid():
        kind = form.cleaned_data["kind"] or decision.kind
        for name, value in (form.cleaned_data | {"kind": kind}).items():
            setattr(decision, name, value)
    return decision, old, form


def _form(request: HttpRequest, start: Decision | None) -> DecisionForm:
    initial: dict[str, object] = {"repo": Scope(request).repo, "kind": Decision.Kind.SETTLED}
    if start:
        kind = "" if start.kind == Decision.Kind.UNDECIDED else start.kind
        initial = vars(start) | {"repo": start.repo, "kind": kind}
    form = DecisionForm(request.POST or None, initial=initial)
    form.fields["repo"].disabled = bool(start)
    return form


@requires(Role.MAINTAINER)
@require_POST
def send(request: HttpRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    with reporting_errors(request):
        decisions.send_to_policy(decision, actor_of(request))
        messages.success(request, _("Added to the draft."))
        return redirect(url_for("policy", decision.repo, sheet="prompts"))
    return redirect(decision)


@requires(Role.MAINTAINER)
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    slot, left = decisions.slot_of(decision), decisions.entry_without(decision)
    stands = not decision.superseded_by_id
    if request.method != "POST":
        effects = [_("The decision and its reason are deleted for good. Its findings stay.")]
        if stands:
            effects += (
                _("The earlier decision “%s” applies again.") % old
                for old in decision.supersedes.all()
            )
            effects += policy_effects(slot, decision.entry, left)
        question = _("Delete the decision “%s”?") % decision
        return preview(request, question, effects, _("Delete"), decision.get_absolute_url())
    with reporting_errors(request):
        decisions.remove(decision, actor_of(request))
        messages.success(request, _("Deleted “%s”.") % decision)
        warn_of(request, slot.warnings(left) if stands else [])
    return redirect(url_for("decisions", decision.repo))
