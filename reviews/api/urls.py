"""The API's routes. The bot, moderation, spot checks and `knowledge` each add their own."""

from django.urls import path

from reviews.adoption.web import api as adoption
from reviews.api import experiments, history, links, policy, sources, uploads, verdicts, webhooks
from reviews.drafting import api as drafting
from reviews.effects.api import Effects
from reviews.judge.api import JudgeAgreement
from reviews.pull_requests import api as pull_requests
from reviews.scorecard.api import ScorecardView

urlpatterns = [
    path("repos", history.RepositoryList.as_view()),
    path("repos/<path:repo>/uploads", sources.Uploads.as_view(), name="api-uploads"),
    path("uploads/<int:pk>", uploads.UploadDetail.as_view()),
    path("repos/<path:repo>/sync", sources.Sync.as_view()),
    path("findings", history.FindingList.as_view()),
    path("findings/<slug:id>", history.FindingDetail.as_view()),
    path("findings/<slug:id>/evidence", verdicts.EvidenceList.as_view()),
    path("findings/<slug:id>/verdict", verdicts.Verdict.as_view()),
    path("metrics", verdicts.Metrics.as_view()),
    path("judge", JudgeAgreement.as_view()),
    path("scorecard", ScorecardView.as_view()),
    path("hooks/<int:pk>", webhooks.receive, name="webhook"),
    path("policy/versions", policy.Versions.as_view()),
    path("policy/backtest", policy.Backtest.as_view()),
    path("policy/suggestions", policy.Suggestions.as_view()),
    path("policy/schema", policy.Schema.as_view()),
    path("repos/<path:repo>/publications", policy.Publications.as_view()),
    path("repos/<path:repo>/effects", Effects.as_view()),
    path("repos/<path:repo>/adoption", adoption.Adoption.as_view()),
    path("repos/<path:repo>/config-changes", adoption.ConfigChanges.as_view()),
    path("repos/<path:repo>/config-changes/compare", adoption.ConfigComparison.as_view()),
    path("incidents", links.Incidents.as_view()),
    path("incidents/<int:pk>", links.IncidentDetail.as_view()),
    path("incidents/<int:pk>/matches", links.Decide.as_view()),
    path("tickets/<slug:key>", links.TicketDetail.as_view()),
    path("findings/<slug:id>/ticket", links.CreateTicket.as_view()),
    path("repos/<path:repo>/experiments", experiments.Experiments.as_view()),
    path("experiments/<int:pk>", experiments.ExperimentDetail.as_view()),
    path("policy/weak-categories", drafting.WeakCategories.as_view()),
    path("repos/<path:repo>/prompts", drafting.PromptDrafts.as_view()),
    path("prompts/<int:pk>", drafting.PromptDraftDetail.as_view()),
    path("repos/<path:repo>/pulls", pull_requests.PullRequests.as_view()),
    path("repos/<path:repo>/pulls/<int:number>", pull_requests.PullRequestDetail.as_view()),
    path("commits", history.CommitList.as_view()),
    path("runs", history.RunList.as_view()),
    path("runs/<slug:id>/events", history.EventList.as_view()),
]
