"""Middleware for every request: security headers, logging, the rate limit and the login check."""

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
    """Answer 400 to a URL with a NUL character, which would make any PostgreSQL query fail."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            return refusal(request, _("The URL contains a null character."), 400)
        return get_response(request)

    return middleware


def log_requests(get_response: Handler) -> Handler:
    """Log each request's route, status and duration.

    The URL itself is not logged, because it may contain a one-time link or a search query.
    """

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
    """Limit each IP address's requests per minute. Counts are in memory, to spare the database."""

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
    """Answer 503 with a plain message when the disk is full or the database is unavailable."""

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
    """Send visitors to the login page, and afterwards back to the page that they were on."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method == "POST":
            return hold(request, redirect_to_login(page_of_form(request)).url)
        return send_to(request, redirect_to_login(page_address(request)).url)


class KnownRepository(MiddlewareMixin):
    """Show one "unknown repository" page for any page whose `?repo=` the person cannot see.

    The API makes the same check in `reviews.api.permissions`, after it has read the token.
    """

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
