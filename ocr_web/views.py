"""The views that belong to no app: `/healthz`, and the handlers for bad and failed requests."""

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from ocr_web.remote_agents.errors import rpc_error
from ocr_web.submissions.refusals import broken_limit


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _is_mcp(request: HttpRequest) -> bool:
    return request.path == "/mcp"


def refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Return an error in the form that the caller expects: JSON-RPC, the API's JSON, or text."""
    if _is_mcp(request):
        return rpc_error(message, status)
    if _is_api(request):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """`/healthz`, for load balancers. It only checks that the database answers."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return refusal(request, _("There is no such route. /api/v1/schema lists them."), 404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if limit := broken_limit(exception):
        if _is_api(request) or "HX-Request" in request.headers:
            return refusal(request, limit, 400)
        return render(request, "submissions/too_large.html", {"limit": limit}, status=400)
    if isinstance(exception, DisallowedHost):
        message = _("This server does not know that host name. Add it to OCR_WEB_ALLOWED_HOSTS.")
    else:
        message = _("The request is malformed.")
    return refusal(request, message, 400)


def server_error(request: HttpRequest) -> HttpResponse:
    if _is_api(request) or _is_mcp(request):
        return refusal(request, _("The server failed. Its log says why."), 500)
    return defaults.server_error(request)
