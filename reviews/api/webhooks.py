"""Receive webhooks from connected services. They are authenticated by signature, with no login."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.forges.registry import FORGES
from reviews.formats.intake import json_size
from reviews.gateways import signatures
from reviews.gateways.vault import unseal
from reviews.inbox.receiving import accept
from reviews.models import Connection
from reviews.scoping import current
from reviews.services.forge import webhooks as forges
from reviews.services.links import incidents

Kind = Connection.Kind
# For each kind of connection, its signature check and its payload's handler. The view gives a
# forge's webhook to `accept` instead, but this table is a released name and keeps its shape.
RECEIVERS = {
    **{kind: (spec.is_signed, forges.receive) for kind, spec in FORGES.items()},
    Kind.SENTRY.value: (signatures.from_sentry, incidents.receive),
}


@login_not_required
@csrf_exempt
@require_POST
def receive(request: HttpRequest, pk: int) -> HttpResponse:
    signed = Connection.objects.filter(kind__in=RECEIVERS).exclude(sealed_webhook_secret="")
    connection = signed.filter(pk=pk).first()
    refused = JsonResponse({"detail": "The signature is wrong, or no secret is set."}, status=401)
    if connection is None:
        return refused
    body = request.read(MAX_FILE_BYTES)
    is_signed, handle = RECEIVERS[connection.kind]
    try:
        if not is_signed(unseal(connection.sealed_webhook_secret), request.headers, body):
            return refused
        # This refuses a body that would take too much memory to parse.
        json_size.measure(body)
        # The signature shows that this is the admin's connection, which may name any repository.
        with current.everything():
            payload = json.loads(body or "{}")
            if connection.kind in FORGES:
                accept(connection, request.headers, payload, body)
            else:
                handle(connection, payload)
    except (ValueError, RecursionError):
        return JsonResponse({"detail": "Set the webhook's content type to JSON."}, status=400)
    except UserError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    return HttpResponse(status=202)
