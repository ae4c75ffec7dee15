"""Ask every route and every MCP tool about a repository. New ones are found without a list."""

import json
import re
from itertools import product
from urllib.parse import quote, urlencode

from django.db import transaction

from reviews.queries.metrics import DIMENSIONS
from reviews.web.tuning.sheets import SHEETS
from tests.scoping.scenes import BASE, CANARY, event
from tests.web.site import routes

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
# These end the caller's own session or take a person's own login elsewhere.
LEAVING = re.compile(r"/(logout|login(/.*)?)")
# Typing the canary only makes the page repeat it, so these stop short of it.
SEARCHES = "overflow", CANARY[:-3] + "*", CANARY[:-1] + "r", "kind:finding", "path:cart.py"
# What changes from one request to the next by itself.
VARYING = re.compile(
    r'(?<=csrfmiddlewaretoken" value=")\w+|ocrw_\w+|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\w:.+]*'
    r'|[\d.]+.[GMT]B free|"value":\d{7,}|just now|\d+.(second|minute)s?( ago)?'
)


def addresses(place):
    """Each route, with this repository's records for its parameters."""
    named = {"repo": place.repo.name, "sha": place.sha, "key": place.key}
    named |= {"finding_id": place.finding.id, "run_id": place.run.id, "number": 7}
    named["rule"] = place.rows["acts"].rule_id
    for route in routes():
        if "^" in route or LEAVING.fullmatch(route):
            continue
        before = re.search(r"(\w+)/<(?:\w+:)?pk>", route)
        # A parameter that is not known here is tried with every kind of record.
        row = before and place.rows.get(before[1])
        choices = {name: [value] for name, value in named.items()}
        choices["pk"] = [row.pk] if row else sorted({row.pk for row in place.rows.values()})
        choices["id"] = [place.run.id if "runs" in route else place.finding.id]
        names = PARAMETER.findall(route)
        for values in product(*(choices.get(name, named.values()) for name in names)):
            given = dict(zip(names, values, strict=True))
            yield PARAMETER.sub(lambda name, v=given: quote(str(v[name[1]])), route), bool(names)


def about_one(path):
    return [{}, {"post": "note:1"}] if "/pulls/" in path else [{}]


def queries_for(path, hidden):
    yield {}
    yield {"repo": hidden.repo.name}
    yield {"team": hidden.team.name}
    named = {"id": hidden.finding.id, "example": hidden.finding.id, "regex": "eval"}
    yield named | {"period": "30d", "show": "tried", "kind": "ai", "all": "1", "flagged": "1"}
    yield {"supersedes": hidden.rows["decisions"].pk, "run": hidden.run.id, "yaml": "1"}
    yield {"repo": "shop", "markdown": "1", "reviewer": CANARY[:4], "tool": CANARY[:4]}
    if "search" in path:
        yield from ({"q": words} for words in (*SEARCHES, CANARY, f"repo:{hidden.repo.name}"))
    if path.endswith(("rates", "metrics")):
        yield from ({"by": by, **more} for by in DIMENSIONS for more in ({}, {"csv": "1"}))
        yield from ({"by": by, "limit": 5} for by in DIMENSIONS)
    if path.endswith("scorecard"):
        yield from ({"format": "html"}, {"format": "markdown"}, {"evidence": "code"})
    if path == "/policy":
        yield from ({"sheet": sheet} for sheet in SHEETS)


def fields_about(place):
    """What any form or route might take, all naming this repository's records."""
    finding = place.finding.id
    fields = {"id": finding, "finding": finding, "repo": place.repo.name, "outcome": "accepted"}
    fields |= {"state": "confirmed", "title": "A title", "text": BASE, "regex": "eval"}
    fields |= {"key": "eval", "kind": "settled", "branch": "moved", "action": "cancel"}
    return fields | {"cancel": "1", "error": place.rows["errors"].event_id, "project": "PAY"}


def requests(shown, hidden):
    """The method, address and body of each request."""
    for place in hidden, shown:
        for path, has_parameters in addresses(place):
            if place is shown and not has_parameters:
                continue
            for query in about_one(path) if has_parameters else queries_for(path, hidden):
                yield "GET", f"{path}?{urlencode(query)}", None
            if place is hidden:
                yield from writes_to(path, hidden)
    yield "GET", "/tickets/PAY-100", None
    yield "GET", "/api/v1/tickets/PAY-100", None
    for reference in "123":
        yield "POST", f"/api/v1/incidents?ref={reference * 32}", {}
    yield "POST", "/api/v1/incidents", event("4" * 32, CANARY) | {"timestamp": 4e9}


def writes_to(path, place):
    methods = ("POST", "PUT", "PATCH", "DELETE") if path.startswith("/api/") else ("POST",)
    for method in methods:
        yield method, path, fields_about(place)
    yield "POST", f"{path}?{urlencode({'repo': place.repo.name})}", fields_about(place)


def send(client, method, address, fields):
    if fields is None:
        return client.get(address)
    if address.startswith(("/api/", "/mcp")):
        headers = {"Accept": "application/json, text/event-stream"}
        body = json.dumps(fields)
        return client.generic(method, address, body, "application/json", headers=headers)
    return client.post(address, fields)


def tool_calls(client, shown, hidden):
    def call(method, **params):
        return "POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}

    choices = {"query": [*SEARCHES, CANARY], "repo": [hidden.repo.name, "shop", ""]}
    choices["id"] = [hidden.finding.id, shown.finding.id]
    for tool in send(client, *call("tools/list")).json()["result"]["tools"]:
        schema = tool["inputSchema"]
        names = [n for n in schema["properties"] if n in choices or n in schema.get("required", ())]
        anything = [value for values in choices.values() for value in values]
        for values in product(*(choices.get(name, anything) for name in names)):
            arguments = dict(zip(names, values, strict=True))
            yield call("tools/call", name=tool["name"], arguments=arguments)


def answer_to(client, method, address, fields):
    """The status and text, with the messages that the next page would show. Nothing is kept."""
    with transaction.atomic():
        answer = send(client, method, address, fields)
        assert answer.status_code < 500, (method, address)
        text = answer.get("Location", "") + answer.text
        if "messages" in answer.cookies and answer.cookies["messages"].value:
            text += client.get("/password").text
        transaction.set_rollback(True)
    return answer.status_code, VARYING.sub("", text)
