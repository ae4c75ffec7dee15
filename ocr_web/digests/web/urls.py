"""The routes of the Digests pages and of the unsubscribe link."""

from django.urls import path

from ocr_web.digests.web import findings, pages

urlpatterns = [
    path("digests", pages.index, name="digests"),
    path("digests/findings", findings.page, name="digest-findings"),
    path("digests/<int:pk>", pages.edit, name="digest-edit"),
    path("digests/<int:pk>/preview", pages.show, name="digest-preview"),
    path("digests/<int:pk>/send", pages.send_now, name="digest-send"),
    path("digests/<int:pk>/remove", pages.remove, name="digest-remove"),
    path("unsubscribe/<slug:secret>", pages.unsubscribe, name="digest-unsubscribe"),
]
