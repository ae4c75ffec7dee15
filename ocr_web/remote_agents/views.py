"""`POST /mcp`: authenticate and validate the request, and then pass it to the MCP SDK."""

from importlib.util import find_spec

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from pydantic_core import from_json
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from ocr_web.accounts.authentication import BearerToken
from ocr_web.remote_agents.errors import PARSE_ERROR, rpc_error
from reviews.domain.access import Role

MAX_BODY_BYTES = 256 * 1024
_JSON = "application/json"


@login_not_required
@csrf_exempt
@never_cache
def mcp(request: HttpRequest) -> HttpResponse:
    if refused := _check_origin(request) or _log_in(request) or _check_headers(request):
        return refused
    body = request.read(MAX_BODY_BYTES + 1)
    if refused := _check_body(body):
        return refused
    if not find_spec("mcp"):
        said = _("This server lacks the MCP SDK. An admin must install ocr-web with its mcp extra.")
        return rpc_error(said, 501)
    # The SDK is optional, and slow to import.
    from ocr_web.remote_agents.transport import exchange

    return exchange(request, body)


def _check_origin(request: HttpRequest) -> HttpResponse | None:
    """Refuse a request from another site's page. Only browsers send an Origin header.

    Django has already validated the Host header that it is compared with.
    """
    own = f"{request.scheme}://{request.get_host()}".lower()
    origin = request.headers.get("Origin", "").lower()
    if origin and origin not in (own, settings.PUBLIC_URL.lower()):
        return rpc_error(_("A page on another site may not call this server."), 403)
    return None


def _log_in(request: HttpRequest) -> HttpResponse | None:
    """Make the token the request's user, which gives the request the token's scope."""
    try:
        found = BearerToken().authenticate(Request(request))
    except AuthenticationFailed as error:
        return _challenge(str(error.detail), 401, "invalid_token")
    if not found:
        return _challenge(_("Send a token in the header “Authorization: Bearer TOKEN”."), 401)
    token = found[0]
    if not token.grant.allows(Role.VIEWER):
        said = _("This token can only upload. Create one that can read.")
        return _challenge(said, 403, "insufficient_scope")
    request.user = token  # type: ignore[assignment]
    return None


def _challenge(message: str, status: int, error: str = "") -> HttpResponse:
    response = rpc_error(message, status)
    response["WWW-Authenticate"] = f'Bearer error="{error}"' if error else "Bearer"
    return response


def _check_headers(request: HttpRequest) -> HttpResponse | None:
    if request.method != "POST":
        response = rpc_error(_("Use POST. This server keeps no sessions or event streams."), 405)
        response["Allow"] = "POST"
        return response
    if request.content_type != _JSON:
        return rpc_error(_("Send the header “Content-Type: application/json”."), 415)
    if not request.accepts(_JSON):
        return rpc_error(_("Answers are JSON, so Accept must allow application/json."), 406)
    return None


def _check_body(body: bytes) -> HttpResponse | None:
    if len(body) > MAX_BODY_BYTES:
        return rpc_error(_("A request can be at most %d KiB.") % (MAX_BODY_BYTES // 1024), 413)
    try:
        from_json(body)
    except ValueError as error:
        # The SDK would only say "Parse error".
        return rpc_error(_("The request is not valid JSON: %s.") % error, 400, PARSE_ERROR)
    return None
