"""The weak categories, and the page on which a drafted prompt is edited, tried and approved."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.drafting import approving, asking, trying, weak, writing
from reviews.drafting.guidance import Example, quoted, with_lines
from reviews.drafting.models import PromptDraft
from reviews.drafting.report import Report, state_of
from reviews.models import Experiment
from reviews.queries.metrics import Selection
from reviews.services.experiments import running
from reviews.web.access import maintainers_post
from reviews.web.actions import actor_of, reporting_errors, scoped_repository, url_for
from reviews.web.changes.undo import offer_undo
from reviews.web.context import Scope
from reviews.web.labels import label_of
from reviews.web.listing import PAGE_SIZE
from reviews.web.verdicts.figures import Group

REPOSITORIES_OFFERED = 3


@never_cache
@maintainers_post
def index(request: HttpRequest) -> HttpResponse:
    repo, scope = scoped_repository(request), Scope(request)
    if request.method == "POST":
        with reporting_errors(request):
            category, writer = (request.POST.get(name, "") for name in ("category", "writer"))
            if not repo or category not in list(Category):
                raise UserError(_("Choose a repository and a category."))
            return redirect(writing.request_draft(repo, category, writer, actor_of(request)))
        return redirect(request.get_full_path())
    selection = Selection(scope.parameters)
    found = weak.standings(selection)
    drafts = writing.prompt_drafts().defer("examples")
    page = Paginator(drafts.filter(repo=repo) if repo else drafts, PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    context = {
        "repo": repo,
        "conclusion": weak.conclusion(found, label_of),
        "rows": [_row(selection, standing, has_repo=bool(repo)) for standing in found],
        "has_refusals": any(standing.refused for standing in found),
        "page": page,
        "drafts": [(draft, state_of(draft)) for draft in page],
    }
    return render(request, "reviews/drafting/list.html", context | _writers())


def _row(selection: Selection, standing: weak.Standing, has_repo: bool) -> dict[str, Any]:
    group = Group(selection, standing.tally, "category")
    row = {"standing": standing, "group": group, "refused_url": group.link(outcome=REJECTED)}
    if has_repo or not standing.refused:
        return row
    tallies = selection.narrowed(category=standing.category).tallies("repo")
    most = sorted(filter(weak.refusals_in, tallies), key=weak.refusals_in, reverse=True)
    return row | {"repos": [(t.key, weak.refusals_in(t)) for t in most[:REPOSITORIES_OFFERED]]}


def _writers() -> dict[str, Any]:
    try:
        return {"writers": [(name, writer.model) for name, writer in asking.writers().items()]}
    except UserError as error:
        return {"writers_error": str(error)}


@never_cache
@maintainers_post
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    draft = get_object_or_404(writing.prompt_drafts(), pk=pk)
    if request.method != "POST":
        return _page(request, draft)
    if "text" in request.POST:
        try:
            draft = _save(request, draft)
        except UserError as error:
            messages.error(request, str(error))
            return _page(request, writing.prompt_drafts().get(pk=pk), request.POST["text"])
    with reporting_errors(request):
        _act(request, draft)
    return redirect(draft)


def _page(request: HttpRequest, draft: PromptDraft, unsaved: str | None = None) -> HttpResponse:
    report = Report(draft)
    changes = _changes(report.present, draft.text)
    context = {
        "draft": draft,
        "repo": draft.repo,
        "report": report,
        "experiment": draft.experiment,
        "typed": draft.text if unsaved is None else unsaved,
        "lines": changes,
        "removes": any(kind == "removed" for kind, _line in changes),
        "shown": approving.mark_of(report.present),
        "can_review": asking.can_review(),
        "editor_url": url_for("policy", draft.repo, sheet="prompts"),
    }
    return render(request, "reviews/drafting/detail.html", context)


def _changes(before: str, after: str) -> list[tuple[str, str]]:
    """A diff for display: the removed lines, then all of the new text, each with its CSS class."""
    old, new = before.splitlines(), after.splitlines()
    gone, fresh = {*old} - {*new}, {*new} - {*old}
    # A hyphen would read as one more bullet.
    removed = [("removed", f"\N{MINUS SIGN} {line}") for line in old if line in gone]
    kept = [("added", f"+ {line}") if line in fresh else ("", f"  {line}") for line in new]
    return removed + kept


def _save(request: HttpRequest, draft: PromptDraft) -> PromptDraft:
    """Save the typed text. Every button on the form does this before its own action."""
    text, revision = request.POST["text"].replace("\r\n", "\n"), request.POST.get("revision", "")
    for example in draft.examples:
        if example["id"] == request.POST.get("quote") and example["reason"]:
            text = with_lines(text, quoted(Example(**example)))
    seen = int(revision[:9]) if revision.isdecimal() else -1
    saved = writing.edit(draft, text, seen, actor_of(request))
    if saved.revision != draft.revision and draft.experiment:
        messages.info(request, _("The text has changed, so its experiment no longer applies."))
    elif "save" in request.POST or "quote" in request.POST:
        messages.success(request, _("The text is saved. The policy has not changed."))
    return saved


def _act(request: HttpRequest, draft: PromptDraft) -> None:
    actor, asked = actor_of(request), request.POST
    if "retry" in asked:
        writing.retry(draft, actor)
    elif "try" in asked:
        trying.plan_experiment(draft, actor)
    elif "start" in asked:
        running.start(_experiment_shown(draft, asked["start"]), actor)
    elif "cancel" in asked:
        running.cancel(_experiment_shown(draft, asked["cancel"]), actor)
    elif "undo" in asked:
        approving.take_back(draft, actor)
        messages.success(request, _("The policy's draft has its earlier prompt again."))
    elif "approve" in asked and "text" in asked:
        if approving.approve(draft, asked.get("shown", ""), actor):
            said = _("The prompt is in the policy's draft. Nothing was saved as a version.")
            offer_undo(request, said, draft.get_absolute_url(), undo="1")
        else:
            messages.info(request, _("The policy's draft has this prompt already."))


def _experiment_shown(draft: PromptDraft, pk: str) -> Experiment:
    if not draft.experiment or str(draft.experiment.pk) != pk:
        raise UserError(_("The text has changed, so its experiment no longer applies."))
    return draft.experiment


urlpatterns = [
    path("prompts", index, name="prompts"),
    path("prompts/<int:pk>", detail, name="prompt_draft"),
]
