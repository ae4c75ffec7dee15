"""The routes for importing reviewers' config files, and for those files' history."""

from django.urls import path

from reviews.adoption.web import history, offer

urlpatterns = [
    path("policy/adopt", offer.page, name="policy-adopt"),
    path("policy/adopt/dismiss", offer.dismiss, name="policy-adopt-dismiss"),
    path("versions/files", history.page, name="versions-files"),
]
