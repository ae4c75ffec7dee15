"""A person's digests. Admins also see everyone else's, and can remove them."""

from collections.abc import Callable
from functools import wraps
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ocr_web.accounts.models import User
from ocr_web.digests import subscriptions
from ocr_web.digests.content.composing import compose
from ocr_web.digests.models import Subscription
from ocr_web.digests.periods import Frequency
from ocr_web.digests.reach import Stopped
from ocr_web.digests.web.forms import SubscriptionForm
from reviews.domain.access import Role
from reviews.scoping import current
from reviews.services import jobs
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.context import Scope

PER_PAGE = 20
_form_page = require_http_methods(["GET", "HEAD", "POST"])


def _personal(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Pass the person to the view, and let it read all their repositories even with `?team=`."""

    @wraps(view)
    def unnarrowed(request: HttpRequest, /, **kwargs: int) -> HttpResponse:
        person = cast(User, request.user)
        with current.limited_to(person.grant.repos(Role.VIEWER)):
            return view(request, person, **kwargs)

    return requires(Role.VIEWER)(never_cache(unnarrowed))


def _listed_for(person: User) -> QuerySet[Subscription]:
    rows = Subscription.objects.select_related("owner", "team", "channel")
    return rows if person.grant.allows(Role.ADMIN) else rows.filter(owner=person)


def _own(person: User, pk: int) -> Subscription:
    """Return a subscription that this person may edit. Admins may also edit those with no owner."""
    return get_object_or_404(_listed_for(person).filter(Q(owner=person) | Q(owner=None)), pk=pk)


def _form(request: HttpRequest, subscription: Subscription) -> SubscriptionForm:
    data = request.POST if request.method == "POST" else None
    return SubscriptionForm(data, subscription, Scope(request).teams)


@_personal
@_form_page
def index(request: HttpRequest, person: User) -> HttpResponse:
    form = _form(request, Subscription(owner=person, language=request.LANGUAGE_CODE))
    if form.saved(actor_of(request)):
        said = _("%(to)s is subscribed. The first digest is due on %(day)s.")
        new = form.subscription
        messages.success(request, said % {"to": new, "day": f"{new.next_at:%Y-%m-%d}"})
        return redirect("digests")
    page = Paginator(_listed_for(person), PER_PAGE).get_page(request.GET.get("page"))
    standings = [subscriptions.standing_of(subscription) for subscription in page]
    context = {
        "form": form,
        "page": page,
        "standings": standings,
        "is_sending": any(standing.is_queued for standing in standings),
        "is_scheduling": jobs.is_scheduling(),
        "has_mail": bool(settings.EMAIL_HOST),
    }
    return render(request, "digests/list.html", context)


@_personal
@_form_page
def edit(request: HttpRequest, person: User, pk: int) -> HttpResponse:
    form = _form(request, _own(person, pk))
    if form.saved(actor_of(request)):
        messages.success(request, _("The digest for %s is changed.") % form.subscription)
        return redirect("digests")
    return render(request, "digests/edit.html", {"form": form})


@_personal
@require_safe
def show(request: HttpRequest, person: User, pk: int) -> HttpResponse:
    subscription = _own(person, pk)
    try:
        digest = compose(subscription, Frequency(subscription.frequency).up_to_now())
    except Stopped as why:
        messages.error(request, str(why))
        return redirect("digests")
    return render(request, "digests/preview.html", {"digest": digest, "subscription": subscription})


@_personal
@require_POST
def send_now(request: HttpRequest, person: User, pk: int) -> HttpResponse:
    subscription = _own(person, pk)
    with reporting_errors(request):
        subscriptions.send_extra(subscription, actor_of(request))
        messages.success(request, _("A digest for %s is queued.") % subscription)
    return redirect("digests")


@_personal
@_form_page
def remove(request: HttpRequest, person: User, pk: int) -> HttpResponse:
    subscription = _listed_for(person).filter(pk=pk).first()
    if subscription is None:
        messages.info(request, _("This digest is no longer sent."))
    elif request.method == "POST":
        subscriptions.remove(subscription, actor_of(request))
        messages.success(request, _("%s no longer gets this digest.") % subscription)
    else:
        question = _("Stop sending this digest to %s?") % subscription
        effects = [_("A digest that is waiting to be sent is dropped too.")]
        return preview(request, question, effects, _("Unsubscribe"), reverse("digests"))
    return redirect("digests")


@login_not_required
@csrf_exempt
@never_cache
@_form_page
def unsubscribe(request: HttpRequest, secret: str) -> HttpResponse:
    """Unsubscribe through the link in an e-mail, with no login.

    Mail programs POST here without a cookie (RFC 8058). Link scanners GET, which changes nothing.
    """
    subscription = Subscription.objects.filter(secret=secret).first()
    if subscription and request.method == "POST":
        with current.everything():
            subscriptions.remove(subscription, "unsubscribe link")
        subscription = None
    return render(request, "digests/unsubscribe.html", {"subscription": subscription})
