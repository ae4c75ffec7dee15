"""What holds for every request."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.cache import cache
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from ocr_web.accounts.forms import address_of
from ocr_web.submissions.held import hold
from ocr_web.submissions.places import page_of_form, send_to
from ocr_web.views import refusal
from reviews.domain.errors import is_disk_full
from reviews.web.actions import page_address
from reviews.web.context import Scope, repositories_of

log = logging.getLogger("ocr_web.requests")

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return middleware


def refuse_null_characters(get_response: Handler) -> Handler:
    """PostgreSQL raises on NUL in any query, and no name or filter holds one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            return refusal(request, _("The URL contains a null character."), 400)
        return get_response(request)

    return middleware


def log_requests(get_response: Handler) -> Handler:
    """By route and not by address, which may hold a one-time link or what someone searched for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        facts = {
            "method": request.method,
            "route": f"/{request.resolver_match.route}" if request.resolver_match else "",
            "status": response.status_code,
            "ms": round(1000 * (time.perf_counter() - started)),
        }
        log.info("%(method)s %(route)s %(status)d in %(ms)d ms", facts, extra=facts)
        return response

    return middleware


def limit_rate(get_response: Handler) -> Handler:
    """Counted in memory, so that a flood never reaches the database."""

    def middleware(request: HttpRequest) -> HttpResponse:
        minute, second = divmod(int(time.time()), 60)
        key, most = (
            f"rate:{minute}:{address_of(request).encode().hex()}",
            settings.REQUESTS_PER_MINUTE,
        )
        cache.add(key, 0, 120)
        if not most or cache.incr(key) <= most:
            return get_response(request)
        response = refusal(request, _("One IP address may make %d requests a minute.") % most, 429)
        response["Retry-After"] = 60 - second
        return response

    return middleware


class ExplainOutages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            message = _("The server's disk is full. Try again once there is space.")
        elif isinstance(error, OperationalError | InterfaceError):
            message = _("The database is busy or cannot be reached. Try again shortly.")
        else:
            return None
        log.error("%s (%s)", message, error)
        response = refusal(request, message, 503)
        response["Retry-After"] = 30
        return response


class LoginRequired(LoginRequiredMiddleware):
    """After the login, people return to the page that they were on."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method == "POST":
            return hold(request, redirect_to_login(page_of_form(request)).url)
        return send_to(request, redirect_to_login(page_address(request)).url)


class KnownRepository(MiddlewareMixin):
    """Every page answers an unknown `?repo=` alike. The API does so once it knows its caller."""

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: Any
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True):
            return None
        names = (name for name in request.GET.getlist("repo") if name)
        if unknown := next((name for name in names if name not in repositories_of(request)), ""):
            context = {"name": unknown, "scope": Scope(request).narrowed("")}
            return render(request, "unknown_repository.html", context, status=404)
        return None
