"""Answer a form that is too large, or that was drawn before the latest login."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.csrf import csrf_failure

from ocr_web.submissions.held import hold
from ocr_web.submissions.places import page_of_form


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A login changes the CSRF token, and so outdates the forms in every other tab.

    Django checks a request's Origin before its token, so a form that has one and fails on the
    token came from this site. Any other failure is refused.
    """
    if "Origin" in request.headers and reason.startswith(("CSRF token from", "CSRF cookie not")):
        return hold(request, page_of_form(request))
    return csrf_failure(request, reason)


def broken_limit(error: Exception) -> str:
    """The sentence that names the limit, if this error is about one."""
    if isinstance(error, TooManyFilesSent):
        said = _("At most %(limit)s files can be sent at once. Send them in smaller groups.")
        return said % {"limit": f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,}"}
    if isinstance(error, TooManyFieldsSent):
        said = _("A form can have at most %(limit)s fields.")
        return said % {"limit": f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,}"}
    if isinstance(error, RequestDataTooBig):
        said = _("The text of a request can be at most %(limit)s MiB.")
        return said % {"limit": settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20}
    return ""
