"""The confirmation page, which lists the effects of a removal before it happens."""

from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def preview(
    request: HttpRequest, question: str, effects: Iterable[str], button: str, cancel_url: str
) -> HttpResponse:
    """Render the confirmation page, in answer to a GET. Its button POSTs to the same URL."""
    context = {
        "question": question,
        "effects": list(effects),
        "button": button,
        "cancel_url": cancel_url,
    }
    return render(request, "preview.html", context)
