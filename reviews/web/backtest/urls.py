from django.urls import path

from reviews.web.backtest import pages

urlpatterns = [path("backtest", pages.findings, name="policy-backtest")]
