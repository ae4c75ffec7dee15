"""What a maintainer does on moderation's pages."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.moderation import switching, undoing
from reviews.moderation.models import UNDOABLE, Act, Mode
from reviews.moderation.reach import Switches
from reviews.services.locks import lock_rows
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, reporting_errors, url_for
from reviews.web.changes.preview import preview
from reviews.web.changes.undo import offer_action


@requires(Role.MAINTAINER)
@require_POST
def switch(request: HttpRequest, repo: str) -> HttpResponse:
    """Set a reviewer's mode, unless someone else changed it after the page was loaded.

    The field `seen` is the mode that the page showed. A script can leave it out.
    """
    source, given = get_object_or_404(Repository, name=repo), request.POST
    reviewer, mode, earlier = (given.get(name, "") for name in ("reviewer", "mode", "earlier"))
    with reporting_errors(request), transaction.atomic():
        lock_rows(source)
        now = Switches(source).mode(source.pk, reviewer)
        if given.get("seen", now) != now != mode:
            said = _("Nothing was changed, because someone switched it after you opened the page.")
            text, label = f"{said} {_sentence(reviewer, now)}", _("Switch it anyway")
            wish = {"reviewer": reviewer, "mode": mode, "earlier": earlier, "seen": now}
            offer_action(request, text, label, request.path, **wish)
        elif switching.switch(source, reviewer, mode, actor_of(request), bool(earlier)):
            messages.success(request, _("Saved.") + " " + _sentence(reviewer, mode))
        else:
            messages.info(request, _("Nothing was changed.") + " " + _sentence(reviewer, mode))
    return redirect(url_for("moderation", source))


def _sentence(reviewer: str, mode: str) -> str:
    return {
        Mode.ON: _("Moderation is on for %s."),
        Mode.DRY_RUN: _("Moderation is in a dry run for %s."),
        Mode.OFF: _("Moderation is off for %s. Anything that it folded stays folded."),
    }[Mode(mode)] % reviewer


@requires(Role.MAINTAINER)
@require_POST
def set_share(request: HttpRequest, repo: str) -> HttpResponse:
    source, typed = (
        get_object_or_404(Repository, name=repo),
        request.POST.get("percent", "").strip(),
    )
    with reporting_errors(request):
        # The service refuses -1, in the words that it has for any other wrong number.
        percent = int(typed) if typed.isdecimal() and len(typed) <= 3 else -1
        switching.set_visible_percent(source, percent, actor_of(request))
        messages.success(
            request, _("From now on, %s%% of what each rule holds back stays visible.") % percent
        )
    return redirect(url_for("moderation", source))


@requires(Role.MAINTAINER)
@require_POST
def undo_act(request: HttpRequest, pk: int) -> HttpResponse:
    act = get_object_or_404(Act, pk=pk)
    with reporting_errors(request):
        if not undoing.undo_act(act, actor_of(request)):
            raise UserError(_("Nothing was changed, because that comment is not folded."))
        messages.success(request, _("The comment is being unfolded, and will not be folded again."))
    return back(request, url_for("moderation", act.repo))


@never_cache
@requires(Role.MAINTAINER)
def undo_rule(request: HttpRequest, repo: str, rule: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    acts, page = source.acts.filter(rule_id=rule), url_for("moderation", source)
    if not (name := acts.values_list("rule", flat=True).first()):
        raise Http404
    if request.method != "POST":
        effects = (
            _unfolding(acts.filter(UNDOABLE).count()),
            _("The rule folds nothing more until you resume it. Unfolded comments stay visible."),
            _("The policy does not change. To drop the rule for good, edit it and publish."),
        )
        return preview(request, _("Undo the rule “%s”?") % name, effects, _("Undo the rule"), page)
    with reporting_errors(request):
        count = undoing.undo_rule(source, rule, actor_of(request))
        messages.success(request, _("The rule is undone.") + " " + _unfolding(count))
    return redirect(page)


def _unfolding(count: int) -> str:
    said = ngettext(
        "%s comment will be unfolded on the forge.",
        "%s comments will be unfolded on the forge.",
        count,
    )
    return said % f"{count:,}"


@requires(Role.MAINTAINER)
@require_POST
def resume_rule(request: HttpRequest, repo: str, rule: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    if undoing.resume_rule(source, rule, actor_of(request)):
        messages.success(request, _("The rule is resumed, and will fold new comments again."))
    else:
        messages.info(request, _("Nothing was changed."))
    return redirect(url_for("moderation", source))
