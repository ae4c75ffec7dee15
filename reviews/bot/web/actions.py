"""What a maintainer does on the bot's pages: switch it, change its settings, ask for a review."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.bot import switching
from reviews.bot.models import Bot
from reviews.bot.queueing import ask_for_review
from reviews.bot.switching import bot_of
from reviews.bot.web import reading
from reviews.bot.web.forms import SettingsForm
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.services.locks import lock_rows
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, reporting_errors, url_for
from reviews.web.changes.undo import offer_action


@requires(Role.MAINTAINER)
@require_POST
def switch(request: HttpRequest, repo: str) -> HttpResponse:
    """Set the bot's state, unless someone else changed it after the page was loaded.

    The field `seen` is the state that the page showed. A script can leave it out.
    """
    source, wanted = get_object_or_404(Repository, name=repo), request.POST.get("state", "")
    # In no transaction, because switching it on waits for the forge.
    with reporting_errors(request):
        if wanted not in Bot.State.values:
            raise UserError(_("Choose on, shadow mode or off."))
        now = bot_of(source).state
        if now == wanted:
            messages.info(request, _("Nothing was changed.") + " " + _sentence(now))
        elif request.POST.get("seen", now) != now:
            said = _("Nothing was changed, because someone switched it after you opened the page.")
            text, label = f"{said} {_sentence(now)}", _("Switch it anyway")
            offer_action(request, text, label, request.path, state=wanted, seen=now)
        else:
            switching.switch(source, wanted, actor_of(request))
            messages.success(request, _("Saved.") + " " + _sentence(wanted))
    return redirect(url_for("bot", source))


def _sentence(state: str) -> str:
    return {
        Bot.State.ON: _("The bot is on."),
        Bot.State.SHADOW: _("The bot is in shadow mode."),
        Bot.State.OFF: _("The bot is off."),
    }[Bot.State(state)]


@never_cache
@requires(Role.MAINTAINER)
def configure(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    form = SettingsForm(initial=vars(bot_of(source)))
    if request.method == "POST":
        try:
            with transaction.atomic():
                lock_rows(source)
                bot = bot_of(source)
                form = SettingsForm(request.POST, initial=vars(bot))
                if form.is_valid():
                    switching.switch(source, bot.state, actor_of(request), **form.cleaned_data)
                    messages.success(request, _("Saved."))
                    return redirect(url_for("bot", source))
        except UserError as error:
            form.add_error(None, str(error))
    return render(request, "reviews/bot/settings.html", {"repo": source, "form": form})


@requires(Role.MAINTAINER)
@require_POST
def review(request: HttpRequest, repo: str, number: int) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    pull = get_object_or_404(reading.numbered(source, number))
    with reporting_errors(request):
        ask_for_review(pull, actor_of(request))
        messages.success(request, _("A review of #%(number)s is queued.") % {"number": number})
    return back(request, reading.address_of(source, number))
