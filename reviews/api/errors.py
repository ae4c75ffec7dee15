"""Turn exceptions into the API's error responses."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404
from rest_framework import status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from reviews.domain.errors import TooLarge, UserError

# What the API's users call each model that a route looks up by its ID.
_NOUNS = {
    "Act": "moderated comment",
    "Artifact": "upload",
    "BotRequest": "pull request",
    "Decision": "decision",
    "Experiment": "experiment",
    "Finding": "finding",
    "Incident": "error",
    "Lead": "match",
    "Pattern": "pattern",
    "Pin": "note",
    "PromptDraft": "prompt draft",
    "PullRequest": "pull request",
    "Repository": "repository",
    "Run": "run",
    "SpotCheck": "spot check",
}


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Answer an exception that an API view raised. None leaves it to Django, as a 500."""
    if isinstance(error, Http404) and isinstance(error.__context__, ObjectDoesNotExist):
        return Response({"detail": _not_found(error.__context__)}, status.HTTP_404_NOT_FOUND)
    if isinstance(error, TooLarge):
        return Response({"detail": str(error)}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    if isinstance(error, UserError):
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    return exception_handler(error, context)


def _not_found(missing: ObjectDoesNotExist) -> str:
    """Replace Django's message, which names the model's class. A hidden row gets the same one."""
    model = type(missing).__qualname__.removesuffix(".DoesNotExist")
    return f"There is no such {_NOUNS.get(model, 'record')}, or you do not have access to it."
