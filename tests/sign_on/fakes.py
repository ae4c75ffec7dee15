"""Stand-ins for providers, which check a client's requests as the real ones do."""

import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from ocr_web.sign_on.providers import Provider
from tests.loopback import Loopback, Reply

CLIENT_ID, SECRET = "ocr-web", "the-client-secret"


def challenge_of(verifier):
    return urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


class CodeFlow(Loopback):
    def __init__(self, kind):
        super().__init__()
        self.provider = Provider(kind, kind.title(), self.url, CLIENT_ID, SECRET)
        self.codes, self.tokens, self.asked = {}, {}, {}

    def approve(self, address, person):
        """The person logs in there. Gives the address that their browser is sent back to."""
        assert address.startswith(self.url + self.authorize_path + "?")
        self.asked = dict(parse_qsl(urlsplit(address).query))
        assert (self.asked["client_id"], self.asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        self.codes[code := secrets.token_hex()] = self.asked, person
        answer = {"code": code, "state": self.asked["state"]}
        return f"{self.asked['redirect_uri']}?{urlencode(answer)}"

    def exchanged(self, request):
        sent = dict(parse_qsl(request.body.decode()))
        asked, person = self.codes.pop(sent["code"], (None, None))
        if not asked or (sent["client_id"], sent["client_secret"]) != (CLIENT_ID, SECRET):
            return None
        proof = sent["redirect_uri"], challenge_of(sent["code_verifier"])
        if proof != (asked["redirect_uri"], asked["code_challenge"]):
            return None
        self.tokens[token := f"access-{secrets.token_hex()}"] = person
        return token, asked, person

    def person_of(self, request):
        return self.tokens[request.headers["Authorization"].split()[1]]


class FakeOpenID(CodeFlow):
    """Shaped like GitLab, whose ID token has `groups_direct` and whose user info has `groups`."""

    authorize_path = "/oauth/authorize"

    def __init__(self, kind="oidc"):
        super().__init__(kind)
        self.in_id_token = {}
        self.discovery = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/oauth/authorize",
            "token_endpoint": f"{self.url}/oauth/token",
            "userinfo_endpoint": f"{self.url}/oauth/userinfo",
            "jwks_uri": f"{self.url}/oauth/discovery/keys",
            "scopes_supported": ["api", "read_user", "openid", "profile", "email"],
            "token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post"],
        }
        self.routes = {
            "GET /.well-known/openid-configuration": self.discovery,
            "POST /oauth/token": self.token,
            "GET /oauth/userinfo": self.person_of,
        }

    def token(self, request):
        if not (granted := self.exchanged(request)):
            return Reply({"error": "invalid_grant"}, 400)
        token, asked, person = granted
        claims = {"iss": self.url, "aud": CLIENT_ID, "sub": person["sub"], "nonce": asked["nonce"]}
        claims |= {"exp": int(time.time()) + 120, "groups_direct": []} | self.in_id_token
        id_token = jwt.encode(claims, "k" * 32)
        answer = {"access_token": token, "token_type": "Bearer", "id_token": id_token}
        return Reply(answer | {"expires_in": 7200}, headers={"Content-Type": "application/json"})


class FakeGitHubLogin(CodeFlow):
    """GitHub Enterprise Server. Its token endpoint answers as a form, and with 200 on an error."""

    authorize_path = "/login/oauth/authorize"

    def __init__(self):
        super().__init__("github")
        self.routes = {
            "POST /login/oauth/access_token": self.token,
            "GET /api/v3/user": lambda request: self.person_of(request)["user"],
            "GET /api/v3/user/emails": lambda request: self.person_of(request)["emails"],
            "GET /api/v3/user/(orgs|teams)": self.memberships,
        }

    def token(self, request):
        granted = self.exchanged(request)
        answer = {"access_token": granted[0]} if granted else {"error": "bad_verification_code"}
        headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
        return Reply(urlencode(answer).encode(), headers=headers)

    def memberships(self, request, kind):
        if "read:org" not in self.asked["scope"].split():
            return Reply({"message": "You need at least read:org scope"}, 403)
        return self.paged(request, self.person_of(request)[kind])
