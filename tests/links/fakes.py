"""Jira and Sentry as their documentation describes them."""

import json
import re
from datetime import timedelta

from django.utils import timezone

from reviews.models import Connection, Delivery
from reviews.services import connections
from reviews.services.links.deliver import deliver_due
from tests.loopback import Loopback, Reply
from tests.reports import issue, report, upload

EVENT_ID = "9fac2ceed9344f2bbfdd1fdacb0ed9b1"
API = "/rest/api/[23]"


class FakeJira(Loopback):
    def __init__(self):
        super().__init__()
        self.status, self.links, self.created = "In Progress", {}, []
        self.is_search_behind = False
        move = {"id": "31", "name": "Hand over", "to": {"name": "Ready for QA"}}
        self.routes |= {
            f"GET {API}/myself": {"displayName": "Bot"},
            f"GET {API}/project/SHOP": {"key": "SHOP"},
            rf"GET {API}/issue/SHOP-\d+": lambda _: {
                "fields": {"summary": "Checkout", "status": {"name": self.status}}
            },
            rf"POST {API}/issue/(SHOP-\d+)/remotelink": self.link,
            rf"GET {API}/issue/SHOP-\d+/transitions": {"transitions": [move]},
            rf"POST {API}/issue/SHOP-\d+/transitions": self.move,
            "GET /rest/api/(?:3/search/jql|2/search)": self.search,
            f"POST {API}/issue": self.create,
        }

    def refusal(self, request):
        # Ym90...: bot@example.com:hush
        cloud = "Basic Ym90QGV4YW1wbGUuY29tOmh1c2g="
        if request.headers["Authorization"] != (cloud if "/3/" in request.path else "Bearer hush"):
            return Reply({}, 401)
        return None

    def link(self, request, key):
        self.links[key, request.json["globalId"]] = request.json["object"]
        return {"id": 1}

    def move(self, request):
        self.status = "Ready for QA"
        return Reply(b"", 204)

    def search(self, request):
        word = re.search(r'~ "(\w+)"', request.query["jql"])[1]
        indexed = [] if self.is_search_behind else self.created
        return {"issues": [{"key": "SHOP-99"} for f in indexed if word in json.dumps(f)]}

    def create(self, request):
        fields = request.json["fields"]
        is_readable = isinstance(fields["description"], dict) == ("/3/" in request.path)
        if not is_readable or fields["project"]["key"] != "SHOP":
            return Reply({}, 400)
        self.created.append(fields)
        return Reply({"key": "SHOP-99"}, 201)

    def connect(self, secret="hush", **options):
        known = Connection.objects.filter(kind="jira").first() or Connection(kind="jira")
        given = {"projects": "shop"} | options
        return connections.save(known, "cy", url=self.url, secret=secret, options=given)


class FakeAtlassianGateway(FakeJira):
    """Where a token with scopes is sent. It serves the API under the cloud id."""

    root = "/ex/jira/1324a887-45db-1bf4-1e99-ef0ff456d421"

    def __init__(self):
        super().__init__()
        self.routes["GET /rest/api/3/serverInfo"] = {"baseUrl": "https://acme.jira.example"}
        self.routes = {k.replace(" ", f" {self.root}"): v for k, v in self.routes.items()}
        self.url += self.root


class FakeSentry(Loopback):
    def __init__(self):
        super().__init__()
        self.event, home = event(), "GET /api/0/organizations/acme"
        self.routes |= {
            f"{home}/projects/": self.projects,
            f"{home}/eventids/{EVENT_ID}/": lambda _: {"groupId": "77", "event": self.event},
            f"{home}/shortids/SHOP-4F/": {"groupId": "77"},
            f"{home}/issues/77/events/latest/": lambda _: self.event,
            "POST /api/0/sentry-app-installations/abc/external-issues/": {"id": "1"},
        }

    def projects(self, request):
        page = int(request.query.get("cursor", 0))
        more = "true" if page < 1 else "false"
        link = f'<{self.url}{request.path}?cursor={page + 1}>; rel="next"; results="{more}"'
        return Reply([{"slug": f"p{page}"}], headers={"Link": link})

    def connect(self):
        options = {"organization": "acme", "installation": "abc"}
        secrets = {"secret": "hush", "webhook_secret": "sign"}
        return connections.save(
            Connection(kind="sentry"), "cy", url=self.url, options=options, **secrets
        )


def event(path="/srv/app/billing/invoice.py", line=14, commit="", **fields):
    frames = [
        {"absPath": "/usr/lib/site-packages/django/base.py", "lineNo": 5, "inApp": False},
        {"absPath": path, "lineNo": line, "inApp": True, "function": "mean", "vars": {"a": "PII"}},
    ]
    failure = {"type": "ZeroDivisionError", "value": "for PII", "stacktrace": {"frames": frames}}
    return {
        "eventID": EVENT_ID,
        "groupID": "77",
        "title": "ZeroDivisionError: for PII",
        "dateCreated": "2026-01-26T12:00:00Z",
        "release": {"version": "1.2", "lastCommit": {"id": commit}} if commit else None,
        "user": {"email": "PII"},
        "entries": [
            {"type": "request", "data": {"data": "PII"}},
            {"type": "exception", "data": {"values": [failure]}},
        ],
    } | fields


def flagged_then_moved(git):
    """Line 4 of cart.py is flagged, and ends up as line 14 of billing/invoice.py."""
    body = "import a\n\ndef mean(items):\n    return sum(items) / len(items)\n"
    body += "".join(f"step_{n} = {n}\n" for n in range(40))
    reviewed = git.commit("SHOP-1 Add the cart", {"cart.py": body})
    git.commit("Move it", {"cart.py": None, "billing/invoice.py": body}, days=2)
    header = "".join(f"import module_{n}\n" for n in range(10))
    release = git.commit("Grow", {"billing/invoice.py": header + body}, days=15)
    git.commit("Later", {"billing/invoice.py": 3 * header + body}, days=30)
    git.sync()
    upload(
        report(
            issue("An empty cart divides by zero", line=4), issue("Odd", line=14), commit=reviewed
        )
    )
    git.sync()
    return release


def deliver_later():
    past = timezone.now() - timedelta(seconds=1)
    Delivery.objects.update(due_at=past)
    Connection.objects.update(blocked_until=None)
    deliver_due()


def move_clock(monkeypatch, **by):
    real = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: real() + timedelta(**by))
