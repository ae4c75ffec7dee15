"""Links from the forge to the dashboard."""

from django.conf import settings
from django.urls import reverse

from reviews.bot.models import BotRequest


def public_address(path: str) -> str:
    """Return the public URL of a path, or "" if the dashboard has no public URL."""
    address: str = settings.PUBLIC_URL
    return address and address + path


def address_of(request: BotRequest) -> str:
    return public_address(reverse("bot-request", args=[request.repo.name, request.number]))
