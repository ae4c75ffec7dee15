"""The policy editor's views, which show the forms beside a back-test of their values."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import assemble
from reviews.formats.config import policy_file
from reviews.models import Repository
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.drafts import Revision, tuning_of
from reviews.services.policy import drafts
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, back, reporting_errors, scoped_repository, url_for
from reviews.web.changes.repeats import repeatable
from reviews.web.changes.undo import offer_undo
from reviews.web.tuning.editing import Editing
from reviews.web.tuning.importing import import_settings, last_import
from reviews.web.tuning.origins import Origins
from reviews.web.tuning.sheets import SHEETS
from reviews.web.tuning.versions import warn_of_the_base

__all__ = ["import_settings"]

# Each mode's prompt repeats most of the policy.
MAX_PROMPTS_SHOWN = 12


def _editing(request: HttpRequest) -> Editing:
    return Editing(scoped_repository(request), request.GET.get("sheet", ""))


def _revision(request: HttpRequest) -> int:
    given = request.POST.get("revision", "")
    return int(given[:30]) if given.isdecimal() else -1


def _note(request: HttpRequest) -> str:
    return request.POST.get("note", request.GET.get("note", ""))


def _is_autosave(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


@never_cache
@repeatable
@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    editing, posted = _editing(request), request.POST
    if request.method != "POST":
        editing.open()
        return _shown(request, editing)
    editing.save(posted, _revision(request), actor_of(request))
    if editing.is_all_saved and "version" in posted:
        try:
            return _make_version(request, editing)
        except UserError as error:
            return _shown(request, editing, str(error))
    if not editing.is_all_saved or editing.reset or "row" in posted or _is_autosave(request):
        return _shown(request, editing)
    query = request.GET.dict() | {"sheet": posted.get("go", editing.name), "note": _note(request)}
    return redirect(reverse("policy", query={key: value for key, value in query.items() if value}))


def _make_version(request: HttpRequest, editing: Editing) -> HttpResponse:
    repo, draft = editing.repo, editing.draft
    # Someone who sends an edit with this button has chosen not to wait for its back-test.
    if editing.revision != _revision(request) and not (editing.was_edited or draft.is_saved):
        raise UserError(
            _(
                "The policy changed after this page was loaded. The page now shows the new policy. "
                "Check it, and then save again."
            )
        )
    author, note = actor_of(request), _note(request)
    version = drafts.commit_draft(repo, editing.revision, author, note, in_background=True)
    if version == draft.last:
        messages.info(request, _("The policy is already saved, as version %d.") % version.number)
    else:
        messages.success(request, _("Saved as version %d.") % version.number)
    warn_of_the_base(request, repo)
    return redirect(url_for("publish" if repo else "tuning", repo))


def _shown(request: HttpRequest, editing: Editing, no_version: str = "") -> HttpResponse:
    draft = editing.draft
    context = {
        "repo": editing.repo,
        "editing": editing,
        "sheet": editing.sheet,
        "name": editing.name,
        "sheets": zip(SHEETS, (_("Noise filter"), _("Modes"), _("Prompts"), "YAML"), strict=True),
        "draft": draft,
        "conflict": tuning_of(editing.repo).conflict.get("keys"),
        "mistakes": editing.mistakes,
        "no_version": no_version,
        "note": _note(request),
        "pressed": request.POST.get("row", ""),
        "origins": Origins(draft.layers) if draft.layers.base else None,
    }
    if request.method == "GET" and not _is_autosave(request):
        context["imported"] = last_import(request, editing.repo)
    template = "editor/workbench" if _is_autosave(request) else "editor"
    context |= _proof(editing.repo, draft.text, editing.name)
    return render(request, f"reviews/tuning/{template}.html", context)


def _proof(repo: Repository | None, text: str, sheet: str) -> dict[str, Any]:
    """The context for the panel beside the form: a back-test, or a preview of the prompts."""
    try:
        policy = policy_file.parse(text)
    except UserError as error:
        return {"error": error}
    if sheet in ("modes", "prompts"):
        names = dict.fromkeys([policy.default_mode or "balanced", *policy.modes])
        shown = list(names)[:MAX_PROMPTS_SHOWN]
        return {
            "prompts": [(name, assemble(policy, named_mode(policy, name))) for name in shown],
            "modes_not_shown": len(names) - len(shown),
        }
    return {"backtest": backtest(repo, policy.noise_filter)}


@requires(Role.MAINTAINER)
@require_POST
def discard(request: HttpRequest) -> HttpResponse:
    editing, revision = _editing(request), _revision(request)
    repo, is_stale = editing.repo, Revision.named(revision).edits != editing.draft.revision.edits
    if "loaded" in request.POST:
        # Undo then brings back what was typed last too.
        editing.save(request.POST, revision, actor_of(request))
        if is_stale and editing.draft.has_edits:
            said = _("Nothing was discarded, because the draft has changes that you had not seen.")
            return _shown(request, editing, said)
        revision = editing.draft.revision.number
    with reporting_errors(request):
        had_draft = bool(tuning_of(repo).draft)
        drafts.discard_draft(repo, revision, actor_of(request))
        if had_draft:
            offer_undo(request, _("The draft was discarded."), url_for("policy-restore", repo))
    return redirect(url_for("policy", repo, sheet=editing.name))


@requires(Role.MAINTAINER)
@require_POST
def restore(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    with reporting_errors(request):
        drafts.restore_draft(repo, actor_of(request))
        messages.success(request, _("The draft is back."))
    return back(request, url_for("policy", repo))
