"""The routes of the pages that are built on a back-test."""

from django.urls import path

from reviews.web.backtest import pages, stopping

urlpatterns = [
    path("backtest", pages.findings, name="policy-backtest"),
    path("findings/<slug:finding_id>/stop", stopping.page, name="finding-stop"),
]
