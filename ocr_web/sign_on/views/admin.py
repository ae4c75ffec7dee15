"""The admin's page: the providers, who is let in, the group rules, and people's logins."""

from collections import Counter
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from ocr_web.accounts.models import User
from ocr_web.sign_on import choices, linking, turned_away
from ocr_web.sign_on.clients import callback_url
from ocr_web.sign_on.forms import OptionsForm, RuleForm
from ocr_web.sign_on.models import GroupRule, Options
from ocr_web.sign_on.providers import KINDS
from ocr_web.sign_on.records import Identity, configured, logins, provider_name
from ocr_web.sign_on.views.own import unlinking
from ocr_web.sign_on.ways_in import refused_among
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.web.access import requires
from reviews.web.actions import reporting_errors
from reviews.web.changes.undo import offer_undo

SHOWN_LOGINS = 50


@requires(Role.ADMIN)
@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = _options_form(request)
    if form.is_valid():
        try:
            choices.save_options(**form.cleaned_data, by=cast(User, request.user))
        except UserError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved. It applies from each person's next login."))
            return redirect("sign-on")
    return _page(request, options_form=form)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def add_rule(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return redirect("sign-on")
    form = RuleForm(request.POST)
    if not form.is_valid():
        return _page(request, rule_form=form)
    given = form.cleaned_data
    provider = settings.SIGN_ON_PROVIDERS[given["provider"]]
    if choices.add_rule(provider, given["group"], given["gives"], cast(User, request.user)):
        messages.success(request, _("Rule added. It applies from each person's next login."))
    else:
        messages.info(request, _("That rule is there already."))
    return redirect("sign-on")


@requires(Role.ADMIN)
@require_POST
def remove_rule(request: HttpRequest, pk: int) -> HttpResponse:
    if not (rule := GroupRule.objects.filter(pk=pk).first()):
        messages.info(request, _("That rule was removed already."))
        return redirect("sign-on")
    with reporting_errors(request):
        choices.remove_rule(rule, cast(User, request.user))
        said = _("Rule removed. What it gave is taken away at each person's next login.")
        if provider := configured(rule.provider):
            gives = rule.role or f"team:{rule.team_id}"
            undo = reverse("sign-on-rules")
            offer_undo(request, said, undo, provider=provider.kind, group=rule.group, gives=gives)
        else:
            messages.success(request, said)
    return redirect("sign-on")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def link(request: HttpRequest, pk: int) -> HttpResponse:
    """Link a login that was turned away to a person whom the admin chooses."""
    if not (row := turned_away.recent().filter(pk=pk).first()):
        messages.info(request, _("That login is no longer in the “Turned away” list."))
        return redirect("sign-on")
    identity = turned_away.identity_of(row)
    free = User.objects.filter(is_active=True).exclude(socialaccount__provider=row.provider)
    if request.method == "GET":
        return render(request, "sign_on/link.html", {"identity": identity, "people": free})
    with reporting_errors(request):
        chosen = request.POST.get("person")
        if not (person := next((one for one in free if one.username == chosen), None)):
            raise UserError(_("Choose a person who has no login at that provider yet."))
        linking.link_for(person, identity, cast(User, request.user))
        said = _("%(name)s can now log in through %(provider)s.")
        names = {"name": person.username, "provider": identity.provider_name}
        messages.success(request, said % names)
    return redirect("sign-on")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    return unlinking(request, logins(pk=pk), "sign-on")


def _options_form(request: HttpRequest | None = None) -> OptionsForm:
    options = Options.current()
    initial = {
        "domains": ", ".join(options.domains),
        "default_role": options.default_role,
        "allows_passwords": options.allows_passwords,
    }
    return OptionsForm(request.POST if request else None, initial=initial)


def _rule_rows(seen: list[Identity]) -> list[dict[str, object]]:
    members = Counter((one.provider, group) for one in seen for group in set(one.groups))
    spellings = {(provider, group.casefold()): group for provider, group in members}
    return [
        {
            "rule": rule,
            "provider": provider_name(rule.provider),
            "members": members[rule.provider, rule.group],
            "spelling": spellings.get((rule.provider, rule.group.casefold())),
        }
        for rule in GroupRule.objects.select_related("team")
    ]


def _page(
    request: HttpRequest, options_form: OptionsForm | None = None, rule_form: RuleForm | None = None
) -> HttpResponse:
    linked, providers = logins(), settings.SIGN_ON_PROVIDERS.values()
    away = [(row, turned_away.identity_of(row)) for row in turned_away.recent()]
    members, refused = [one.identity for one in linked], refused_among(linked)
    with_login = {one.user.pk for one in linked if one.identity.is_configured}
    active = User.objects.filter(is_active=True).values_list("pk", flat=True)
    context = {
        "options": Options.current(),
        "options_form": options_form or _options_form(),
        "providers": [(provider, callback_url(request, provider.kind)) for provider in providers],
        "possible": [(name, callback_url(request, kind)) for kind, name in KINDS.items()],
        "rules": _rule_rows([*members, *(identity for _row, identity in away)]),
        "refused": {one.pk for one in refused},
        "refused_names": list(dict.fromkeys(one.user.username for one in refused)),
        "rule_form": rule_form or RuleForm(),
        # Anyone can name a group at a public provider, so only people's own are suggested.
        "seen_groups": sorted({group for one in members for group in one.groups}),
        "page": Paginator(linked, SHOWN_LOGINS).get_page(request.GET.get("page")),
        "turned_away": away,
        "without_login": len(set(active) - with_login),
    }
    return render(request, "sign_on/admin.html", context)
