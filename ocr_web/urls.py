"""The root URL configuration, which includes each app's pages and API routes."""

from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularJSONAPIView

from ocr_web import views
from ocr_web.operations import views as operations
from ocr_web.sample import views as sample

urlpatterns = [
    path("healthz", views.health, name="healthz"),
    path("health", operations.health_page, name="health"),
    path("sample/load", sample.load, name="sample-load"),
    path("sample/remove", sample.remove, name="sample-remove"),
    path("language", login_not_required(set_language), name="language"),
    path("audit", operations.audit_page, name="audit"),
    path("api/v1/health", operations.Health.as_view()),
    path("api/v1/schema", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api/v1/", include("reviews.api.urls")),
    path("api/v1/", include("reviews.bot.web.api")),
    path("api/v1/", include("reviews.moderation.web.api")),
    path("api/v1/", include("reviews.spot_checks.web.api")),
    path("api/v1/", include("knowledge.api.urls")),
    re_path("^api/", views.no_such_route),
    path("", include("ocr_web.accounts.urls")),
    path("", include("ocr_web.teams.urls")),
    path("", include("ocr_web.sign_on.urls")),
    path("", include("ocr_web.digests.web.urls")),
    path("", include("ocr_web.remote_agents.urls")),
    path("", include("reviews.web.urls")),
    path("", include("knowledge.web.urls")),
]

handler400 = views.bad_request
handler500 = views.server_error
