"""A stand-in for GitHub with an organisation, git over HTTP, and the pages that make an App."""

import html
import json
from base64 import b64encode
from functools import cache
from itertools import chain
from urllib.parse import parse_qs, urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from reviews.models import Connection
from reviews.services import connections
from tests.forges.fakes import pull
from tests.git_http import serve_git
from tests.loopback import Loopback, Reply
from tests.repos import GitRepo

API = "/api/v3"
ACME = {"id": 9, "login": "acme", "type": "Organization"}
# The permission without which GitHub does not offer an event.
NEEDS = {"issue_comment": "issues", "push": "contents"}
NEEDS |= {"workflow_run": "actions", "repository": "metadata"}


@cache
def key_pair():
    key = rsa.generate_private_key(65537, 2048)
    how = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(*how, serialization.NoEncryption()).decode(), key.public_key()


def page(action, button):
    form = f'<form method="post" action="{html.escape(action)}"><button>{button}</button></form>'
    text = f'<!doctype html><link rel="icon" href="data:,">{form}'
    return Reply(text.encode(), headers={"Content-Type": "text/html"})


class Hub(Loopback):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.token, self.repos = folder, "good", []
        self.gits, self.pulls, self.comments = {}, {}, {}
        self.manifest, self.codes, self.installations = None, set(), {}
        app = {"id": 7, "owner": ACME, "html_url": f"{self.url}/github-apps/ocr-web-acme"}
        self.routes = {
            f"GET {API}/user": {"login": "alice"},
            f"GET {API}/orgs/(?i:acme)/repos": lambda r: self.paged(r, self.repos),
            f"GET {API}/installation/repositories": lambda r: self.paged(
                r, self.repos, "repositories"
            ),
            f"GET {API}/repos/acme/shop/pulls": lambda r: [*self.pulls.values()],
            rf"GET {API}/repos/acme/shop/pulls/(\d+)": lambda r, n: self.pulls[n],
            rf"GET {API}/repos/acme/shop/pulls/(\d+)/comments": lambda r, n: self.comments[n],
            f"GET {API}/repos/acme/shop/pulls/comments": lambda r: [
                *chain(*self.comments.values())
            ],
            f"GET {API}/repos/.*/(?:pulls|comments|reviews)": [],
            f"GET {API}/repos/.*/check-runs": {"total_count": 0, "check_runs": []},
            "POST /organizations/acme/settings/apps/new": self.review_manifest,
            "POST /confirm": self.create_app,
            f"POST {API}/app-manifests/(.+)/conversions": self.convert,
            f"GET {API}/app": app,
            "GET /github-apps/ocr-web-acme/installations/new": page("/install", "Install"),
            "POST /install": self.install,
            f"GET {API}/app/installations": lambda r: [*self.installations.values()],
            rf"GET {API}/app/installations/(\d+)": self.installation,
            rf"POST {API}/app/installations/(\d+)/access_tokens": self.mint,
            r"(?:GET|POST) /acme/(.+)\.git(/.+)": self.serve_git,
        }

    def add(self, name, with_commit=False, **fields):
        id = max((repo["id"] for repo in self.repos), default=100) + 1
        flags = {"private": False, "fork": False, "archived": False}
        self.repos.append(repo := {"id": id, "owner": ACME} | flags | fields)
        self.rename(repo, name)
        if with_commit:
            self.gits[name] = GitRepo(self.folder / str(id))
            self.gits[name].commit("One", {"a.py": "a\n"})
        return repo

    def open_pull(self, number, *comments):
        self.pulls[str(number)], self.comments[str(number)] = pull(number), list(comments)

    def rename(self, repo, name):
        repo |= {"name": name, "full_name": f"acme/{name}"}
        repo |= {"clone_url": f"{self.url}/acme/{name}.git"}

    def connect(self, **options):
        secret = key_pair()[0] if options else "good"
        given = {"url": self.url, "secret": secret, "webhook_secret": "hook-secret"}
        return connections.save(Connection(kind="github"), "tests", options=options, **given)

    def refusal(self, request):
        given = request.headers["Authorization"] or ""
        if ".git/" in request.path:
            login = b64encode(f"x-access-token:{self.token}".encode()).decode()
            is_known = given == f"Basic {login}"
        elif not request.path.startswith(API) or "/app-manifests/" in request.path:
            is_known = True
        elif request.path.startswith(f"{API}/app"):
            is_known = self.is_the_app(given.removeprefix("Bearer "))
        else:
            is_known = given == f"Bearer {self.token}"
        return None if is_known else Reply({}, 401, {"WWW-Authenticate": "Basic"})

    def is_the_app(self, token):
        try:
            claims = jwt.decode(token, key_pair()[1], ["RS256"], issuer="7")
        except jwt.PyJWTError:
            return False
        return claims["exp"] - claims["iat"] <= 660

    def review_manifest(self, request):
        given = json.loads(parse_qs(request.body.decode())["manifest"][0])
        hook, events = given.get("hook_attributes"), given.get("default_events", [])
        needed = {NEEDS.get(event, "pull_requests") for event in events}
        is_sound = given["url"] and len(given["name"]) <= 34 and (hook is None or hook["url"])
        if not is_sound or needed - given["default_permissions"].keys() or (events and not hook):
            return Reply(b"Invalid GitHub App configuration", 422)
        self.manifest = given
        return page(f"/confirm?{urlencode(request.query)}", "Create GitHub App")

    def create_app(self, request):
        self.codes.add("c0de")
        query = urlencode({"code": "c0de"} | request.query)
        return Reply(None, 302, {"Location": f"{self.manifest['redirect_url']}?{query}"})

    def convert(self, request, code):
        if code not in self.codes:
            return Reply({"message": "Not Found"}, 404)
        self.codes.remove(code)
        secret = "made-secret" if "hook_attributes" in self.manifest else None
        return Reply({"id": 7, "pem": key_pair()[0], "webhook_secret": secret}, 201)

    def install(self, request=None):
        self.installations["55"] = {"id": 55, "account": ACME}
        query = "installation_id=55&setup_action=install"
        return request and Reply(None, 302, {"Location": f"{self.manifest['setup_url']}?{query}"})

    def installation(self, request, id):
        return self.installations.get(id) or Reply({"message": "Not Found"}, 404)

    def mint(self, request, id):
        if id not in self.installations:
            return Reply({"message": "Not Found"}, 404)
        self.token = "ghs_7_minted"
        return Reply({"token": self.token}, 201)

    def serve_git(self, request, name, rest):
        [id] = [repo["id"] for repo in self.repos if repo["name"] == name]
        return serve_git(request, self.folder, f"/{id}/.git{rest}")
