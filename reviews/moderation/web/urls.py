"""The URLs of moderation's pages."""

from django.urls import path

from reviews.moderation.web import actions, pages

_RULE = "moderation/<path:repo>/-/rules/<slug:rule>"

urlpatterns = [
    path("moderation", pages.index, name="moderation"),
    path("moderation/acts", pages.acts, name="moderation-acts"),
    path("moderation/acts/<int:pk>/undo", actions.undo_act, name="moderation-undo"),
    path("moderation/<path:repo>/-/switch", actions.switch, name="moderation-switch"),
    path("moderation/<path:repo>/-/share", actions.set_share, name="moderation-share"),
    path(f"{_RULE}/undo", actions.undo_rule, name="moderation-undo-rule"),
    path(f"{_RULE}/resume", actions.resume_rule, name="moderation-resume-rule"),
]
