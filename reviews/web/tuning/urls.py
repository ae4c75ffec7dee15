"""The routes of the pages for editing and publishing a policy."""

from django.urls import path

from reviews.web.tuning import editor, experiments, publishing, suggestions, versions

urlpatterns = [
    path("tuning", publishing.index, name="tuning"),
    path("suggestions", suggestions.page, name="suggestions"),
    path("policy", editor.page, name="policy"),
    path("policy/discard", editor.discard, name="policy-discard"),
    path("policy/restore", editor.restore, name="policy-restore"),
    path("policy/import", editor.import_settings, name="policy-import"),
    path("versions", versions.index, name="versions"),
    path("versions/<int:pk>", versions.detail, name="version"),
    path("versions/<int:pk>/rollback", versions.roll_back, name="version-rollback"),
    path("versions/<int:pk>/undo", versions.undo, name="version-undo"),
    path("experiments", experiments.index, name="experiments"),
    path("experiments/<int:pk>", experiments.detail, name="experiment"),
    path("publish", publishing.page, name="publish"),
    path("publish/resolve", publishing.resolve, name="publish-resolve"),
    path("publish/allow", publishing.allow_default, name="publish-allow"),
]
