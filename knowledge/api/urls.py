"""The knowledge base's routes under `/api/v1`."""

from django.urls import path
from rest_framework.routers import SimpleRouter

from knowledge.api import decisions, guide, patterns, search
from knowledge.asking.api import Ask
from knowledge.curating import api as curating

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("decisions", decisions.Decisions, "api-decision")
router.register("patterns", patterns.Patterns, "api-pattern")
router.register("notes", guide.Pins, "api-note")

urlpatterns = [
    path("search", search.Search.as_view()),
    path("ask", Ask.as_view()),
    path("findings/<slug:id>/similar", search.Similar.as_view()),
    path("groups", patterns.Groups.as_view()),
    path("guide", guide.Guide.as_view()),
    path("guide/edits", curating.GuideEdits.as_view()),
    path("guide/proposal", curating.GuideProposal.as_view()),
    path("guide/preview", curating.GuidePreview.as_view()),
    path("guide/publication", curating.GuidePublishing.as_view()),
    *router.urls,
]
