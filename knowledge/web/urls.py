"""The routes of the knowledge base's pages."""

from django.urls import path

from knowledge.asking import pages as asking
from knowledge.curating import pages as curating
from knowledge.web import decisions, guide, lists, patterns, search, written

urlpatterns = [
    path("search", search.page, name="search"),
    path("search/live", search.live, name="search-live"),
    path("search/ask", asking.ask, name="search-ask"),
    path("search/answer", asking.answer, name="search-answer"),
    path("guide", guide.page, name="guide"),
    path("guide/file", written.page, name="guide-file"),
    path("guide/edit", curating.edit, name="guide-edit"),
    path("guide/reword", curating.reword, name="guide-reword"),
    path("guide/publish", curating.publish, name="guide-publish"),
    path("guide/notes/<int:pk>", guide.pin, name="guide-pin"),
    path("guide/notes/<int:pk>/remove", guide.remove_pin, name="guide-unpin"),
    path("decisions", decisions.index, name="decisions"),
    path("decisions/new", decisions.edit, name="decision-add"),
    path("decisions/record", decisions.record, name="decision-record"),
    path("decisions/suggested", lists.suggestion, name="decision-suggested"),
    path("decisions/<int:pk>", decisions.detail, name="decision"),
    path("decisions/<int:pk>/edit", decisions.edit, name="decision-edit"),
    path("decisions/<int:pk>/policy", decisions.send, name="decision-send"),
    path("decisions/<int:pk>/remove", decisions.remove, name="decision-remove"),
    path("recurring", patterns.groups, name="groups"),
    path("recurring/findings", lists.group, name="groups-findings"),
    path("patterns", patterns.index, name="patterns"),
    path("patterns/new", patterns.edit, name="pattern-add"),
    path("patterns/findings", lists.covered, name="pattern-findings"),
    path("patterns/import", patterns.import_files, name="pattern-import"),
    path("patterns/policy", patterns.send, name="pattern-send"),
    path("patterns/<int:pk>", patterns.edit, name="pattern"),
    path("patterns/<int:pk>/remove", patterns.remove, name="pattern-remove"),
]
