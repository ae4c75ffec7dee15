"""The URLs of the bot's pages."""

from django.urls import path

from reviews.bot.web import actions, pages

urlpatterns = [
    path("bot", pages.index, name="bot"),
    path("bot/<path:repo>/-/switch", actions.switch, name="bot-switch"),
    path("bot/<path:repo>/-/settings", actions.configure, name="bot-settings"),
    path("bot/<path:repo>/-/runs", pages.runs, name="bot-runs"),
    path("bot/<path:repo>/<int:number>", pages.one_request, name="bot-request"),
    path("bot/<path:repo>/<int:number>/review", actions.review, name="bot-review"),
]
