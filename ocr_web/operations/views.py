"""The Health page and its API route, and the Audit log page."""

from dataclasses import asdict

import django_filters as filters
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ocr_web.operations import health
from ocr_web.operations.audit_sentences import describe
from reviews.domain.access import Role
from reviews.models import AuditEntry
from reviews.queries.filters import Rows, ScopedFilter
from reviews.services import jobs
from reviews.web.access import requires
from reviews.web.listing import list_context

SHOWN_JOBS = 20


class Health(APIView):
    @extend_schema(description="Job backlog, index lag, and what is failing.", responses=dict)
    def get(self, request: Request) -> Response:
        checks = {check.name: asdict(check) for check in health.checks()}
        return Response({"ok": all(check["ok"] for check in checks.values()), "checks": checks})


@require_safe
def health_page(request: HttpRequest) -> HttpResponse:
    unresolved = jobs.unresolved().select_related("repo").order_by("-id")
    checks = list(health.checks())
    context = {
        "checks": checks,
        "failing": [check.label for check in checks if not check.ok],
        "sources": health.failing_sources(),
        "page": Paginator(unresolved, SHOWN_JOBS).get_page(request.GET.get("page")),
    }
    return render(request, "operations/health.html", context)


class AuditFilter(ScopedFilter):
    """The audit log's filters. They search the stored values, and not the displayed sentences."""

    time_field = "at"

    actor = filters.CharFilter(label=_("Who"))
    action = filters.CharFilter(lookup_expr="startswith", label=_("Action"))
    detail = filters.CharFilter(lookup_expr="icontains", label=_("Details"))

    def everything(self) -> Rows:
        return AuditEntry.objects.select_related("repo")


@requires(Role.ADMIN)
@require_safe
def audit_page(request: HttpRequest) -> HttpResponse:
    context = list_context(request, AuditFilter(request.GET), "actor", "action", "detail")
    context["descriptions"] = [describe(entry) for entry in context["page"]]
    return render(request, "operations/audit.html", context)
