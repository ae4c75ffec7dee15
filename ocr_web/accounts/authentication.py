"""Authenticate API requests by the header `Authorization: Bearer TOKEN`."""

from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from ocr_web.accounts.models import Token
from ocr_web.accounts.tokens import use_token


class BearerToken(BaseAuthentication):
    """Makes a valid token the request's `user`, and refuses a wrong or stopped token with 401."""

    def authenticate(self, request: Request) -> tuple[Token, Token] | None:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = use_token(secret.strip())
        if token is None:
            raise AuthenticationFailed(_("The token is wrong, or was revoked."))
        if token.why_stopped:
            raise AuthenticationFailed(token.why_stopped)
        return token, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    """Describes `BearerToken` in the OpenAPI schema."""

    target_class = BearerToken
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
