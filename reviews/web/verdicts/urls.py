"""The URLs of Triage, Rates and the verdict forms."""

from django.urls import path

from reviews.web.verdicts import categories, rates, triage

urlpatterns = [
    path("findings/-/decide", triage.decide, name="finding-decide"),
    path("findings/-/undo", triage.undo, name="finding-undo"),
    path("findings/-/undo-category", categories.undo, name="finding-undo-category"),
    path("triage", triage.queue, name="triage"),
    path("rates", rates.page, name="rates"),
]
