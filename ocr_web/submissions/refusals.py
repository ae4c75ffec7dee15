"""Handle a form that is too large, or whose CSRF token is from before the latest login."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.csrf import csrf_failure

from ocr_web.submissions.held import hold
from ocr_web.submissions.places import page_of_form


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Handle a CSRF failure. A form from this site is held, and any other is refused.

    Logging in changes the CSRF token, which invalidates the forms in all other tabs. Django checks
    the Origin header before the token. So a request that has the header, and fails only on the
    token, came from this site.
    """
    if "Origin" in request.headers and reason.startswith(("CSRF token from", "CSRF cookie not")):
        return hold(request, page_of_form(request))
    return csrf_failure(request, reason)


def broken_limit(error: Exception) -> str:
    """Return a sentence that names the size limit behind this error, or "" for any other error."""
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
