"""Keeps the old entry point for forge webhooks working. `reviews.inbox` does the work."""

import json

from reviews.inbox.receiving import accept
from reviews.models import Connection


def receive(connection: Connection, payload: object) -> None:
    accept(connection, {}, payload, json.dumps(payload).encode())
