"""The page that says what a removal will take with it, before it happens."""

from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def preview(
    request: HttpRequest, question: str, effects: Iterable[str], button: str, cancel_url: str
) -> HttpResponse:
    """Answer a GET with this. Its button posts to the same address, where the view acts."""
    context = {
        "question": question,
        "effects": list(effects),
        "button": button,
        "cancel_url": cancel_url,
    }
    return render(request, "preview.html", context)
