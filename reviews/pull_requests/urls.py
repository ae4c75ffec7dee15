"""The URLs of the pull request pages."""

from django.urls import path

from reviews.pull_requests import pages

urlpatterns = [
    path("pulls", pages.index, name="pulls"),
    path("pulls/unread", pages.unread, name="pulls-unread"),
    path("pulls/<path:repo>/<int:number>", pages.detail, name="pull"),
    path("pulls/<path:repo>/<int:number>/text", pages.post_text, name="pull-text"),
]
