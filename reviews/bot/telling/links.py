"""Links from the forge to the dashboard."""

from django.conf import settings
from django.urls import reverse

from reviews.bot.models import BotRequest


def address_of(request: BotRequest) -> str:
    """Empty while the dashboard has no address that others can reach."""
    path = reverse("bot-request", args=[request.repo.name, request.number])
    return settings.PUBLIC_URL and settings.PUBLIC_URL + path


def link(words: str, path: str) -> str:
    return f"[{words}]({settings.PUBLIC_URL}{path})" if settings.PUBLIC_URL else words
