"""The URLs of the `reviews` app's pages."""

from django.urls import include, path

from reviews.web import overview
from reviews.web.history import commits, findings, runs

urlpatterns = [
    path("", overview.page, name="overview"),
    path("findings", findings.index, name="findings"),
    path("findings/<slug:finding_id>", findings.detail, name="finding"),
    path("commits", commits.index, name="commits"),
    path("commits/<path:repo>/<slug:sha>", commits.detail, name="commit"),
    path("runs", runs.index, name="runs"),
    path("runs/<slug:run_id>", runs.detail, name="run"),
    path("", include("reviews.pull_requests.urls")),
    path("", include("reviews.bot.web.urls")),
    path("", include("reviews.web.verdicts.urls")),
    path("", include("reviews.spot_checks.web.pages")),
    path("", include("reviews.reviewers.pages")),
    path("", include("reviews.judge.pages")),
    path("", include("reviews.scorecard.pages")),
    path("", include("reviews.web.tuning.urls")),
    path("", include("reviews.drafting.pages")),
    path("", include("reviews.web.backtest.urls")),
    path("", include("reviews.adoption.web.urls")),
    path("", include("reviews.effects.pages")),
    path("", include("reviews.moderation.web.urls")),
    path("", include("reviews.web.links.urls")),
    path("", include("reviews.web.sources.urls")),
]
