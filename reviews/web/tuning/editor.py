"""The editor: forms beside the back-test of what they hold."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.policy.merge import differences
from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import assemble
from reviews.formats.config import other_settings, policy_file
from reviews.formats.source_file import decode
from reviews.models import Repository
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository, url_for
from reviews.web.tuning.sheets import SHEETS, Sheet, YamlSheet


def _revision(request: HttpRequest) -> int:
    given = request.POST.get("revision", "")
    return int(given[:30]) if given.isdecimal() else -1


def _sheet(request: HttpRequest, text: str) -> tuple[str, Sheet]:
    """Only the YAML view can show a draft that is not valid."""
    name, posted = request.GET.get("sheet", ""), request.POST or None
    name = name if name in SHEETS else "filter"
    try:
        return name, SHEETS[name](text, posted)
    except UserError:
        return "yaml", YamlSheet(text, posted if name == "yaml" else None)


@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    text, revision = drafts.open_draft(repo)
    name, sheet = _sheet(request, text)
    refusal = ""
    if request.method == "POST":
        revision = _revision(request)
        try:
            if not sheet.is_valid():
                raise UserError(_("Correct the marked fields."))
            changed = sheet.new_text()
            if name != "yaml":
                policy_file.parse(changed)
            revision = drafts.save_draft(repo, changed, revision, actor_of(request))
            text = changed
            if "version" in request.POST:
                return _make_version(request, repo, revision)
            if "HX-Request" not in request.headers:
                return redirect(request.get_full_path())
        except UserError as error:
            refusal = str(error)
    context = {"repo": repo, "sheet": sheet, "name": name, "revision": revision, "refusal": refusal}
    template = "saved" if "HX-Request" in request.headers else "editor"
    return render(request, f"reviews/tuning/{template}.html", context | _proof(repo, text, name))


def _make_version(request: HttpRequest, repo: Repository | None, revision: int) -> HttpResponse:
    with reporting_errors(request):
        note = request.POST.get("note", "")
        version = drafts.commit_draft(repo, revision, actor_of(request), note)
        messages.success(request, _("Saved as version %d.") % version.number)
        return redirect(url_for("publish" if repo else "tuning", repo))
    return redirect(request.get_full_path())


def _proof(repo: Repository | None, text: str, sheet: str) -> dict[str, Any]:
    last, base = newest(repo), newest(None) if repo else None
    shown: dict[str, Any] = {"last": last, "is_changed": not last or last.text != text}
    try:
        policy = policy_file.parse(text)
    except UserError as error:
        return shown | {"error": error}
    if base:
        shown["overrides"] = differences(policy_file.data_of(base.text), policy_file.data_of(text))
    if sheet in ("modes", "prompts"):
        names = dict.fromkeys([policy.default_mode or "balanced", *policy.modes])
        return shown | {"prompts": [(n, assemble(policy, named_mode(policy, n))) for n in names]}
    return shown | {"backtest": backtest(repo, policy.noise_filter)}


@requires(Role.MAINTAINER)
@require_POST
def discard(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    with reporting_errors(request):
        drafts.discard_draft(repo, _revision(request), actor_of(request))
    return redirect(url_for("policy", repo))


@requires(Role.MAINTAINER)
@require_POST
def import_settings(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    with reporting_errors(request):
        for file in request.FILES.getlist("file"):
            part = other_settings.read(decode(file.read(MAX_FILE_BYTES + 1)), file.name or "")
            drafts.add_to_draft(repo, part, actor_of(request))
            messages.success(request, _("Added to the draft."))
    return redirect(url_for("policy", repo))
