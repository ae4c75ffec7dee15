"""Keep a form that was sent after its session ended, and resend it after the person logs in."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from ocr_web.accounts.digests import digest_of
from ocr_web.submissions.models import HeldForm
from ocr_web.submissions.places import page_of_form, send_to
from ocr_web.submissions.receipts import TOKEN_FIELD, Submission
from reviews.gateways.vault import seal, unseal

COOKIE = "ocr_web_held"
SEND_FIELD, DISCARD_FIELD = "send_held_form", "discard_held_form"
LASTS = timedelta(days=1)
# Nobody is logged in yet when a form is held, so the room for them is bounded.
MAX_FORMS, MAX_CHARS = 100, 2 * 1024 * 1024


def hold(request: HttpRequest, then: str) -> HttpResponse:
    """Store the submitted form if that is safe, and redirect the person to `then`."""
    response = send_to(request, then)
    is_ours = SEND_FIELD in request.POST or DISCARD_FIELD in request.POST
    if TOKEN_FIELD not in request.POST or is_ours or Submission(request).answer():
        return response
    fields = request.POST.copy()
    del fields[TOKEN_FIELD]
    text = fields.urlencode()
    if request.FILES or len(text) > MAX_CHARS or any("password" in name for name in fields):
        said = _("Your session had ended, so the form was not sent. Please send it again.")
        messages.warning(request, said)
        return response
    browser = request.COOKIES.get(COOKIE) or get_random_string(32)
    _store(digest_of(browser), page_of_form(request), request.get_full_path(), text)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, browser, LASTS, secure=secure, httponly=True, samesite="Lax")
    return response


@transaction.atomic
def _store(browser: str, page: str, action: str, text: str) -> None:
    """Store a form, encrypted. It replaces an earlier copy of that form from the same browser."""
    place = {"browser": browser, "page": page, "action": action}
    HeldForm.objects.filter(**place).delete()
    form = HeldForm.objects.create(**place, sealed_fields=seal(text))
    HeldForm.objects.filter(created_at__lte=timezone.now() - LASTS).delete()
    HeldForm.objects.filter(pk__lte=form.pk - MAX_FORMS).delete()


def held_by(request: HttpRequest) -> QuerySet[HeldForm]:
    if COOKIE not in request.COOKIES:
        return HeldForm.objects.none()
    since = timezone.now() - LASTS
    return HeldForm.objects.filter(browser=digest_of(request.COOKIES[COOKIE]), created_at__gt=since)


def held_forms(request: HttpRequest) -> dict[str, object]:
    """The context processor that lets a page, and the login page, mention held forms."""
    forms = held_by(request).only("action")
    return {
        "held_forms": forms.filter(page=request.get_full_path()),
        "held_for_next_page": forms.filter(page=request.GET.get("next", "")),
    }


class SendHeldForms(MiddlewareMixin):
    """Middleware that swaps a held form's fields into the request when "Send it now" is pressed.

    The button posts only the held form's ID. The view sees what the person originally typed.
    """

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: Any
    ) -> HttpResponse | None:
        # The API and the webhooks are exempt from the CSRF check, and read their own bodies.
        is_form = request.method == "POST" and not getattr(view, "csrf_exempt", False)
        if not is_form or not request.user.is_authenticated:
            return None
        if not (named := request.POST.get(SEND_FIELD) or request.POST.get(DISCARD_FIELD)):
            return None
        waiting = held_by(request).filter(action=request.get_full_path())
        form = next((form for form in waiting if str(form.pk) == named), None)
        if form is None or not form.delete()[0]:
            messages.info(request, _("That form was already sent or discarded."))
        elif SEND_FIELD in request.POST:
            request.POST = QueryDict(unseal(form.sealed_fields))
            form.pk, request.META["ocr_web.held_form"] = int(named), form
            return None
        return send_to(request, page_of_form(request))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Hold the form again if the view refused it or failed."""
        if response.status_code >= 400 and (form := request.META.get("ocr_web.held_form")):
            form.save()
        return response
