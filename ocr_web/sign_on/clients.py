"""allauth's OAuth 2 clients, configured for one provider.

They are built here and not through allauth's registry, which would make every command import them.
GitLab is treated as an OpenID provider, because that gives its groups without API access.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from allauth.socialaccount.providers.oauth2.views import OAuth2Adapter
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from ocr_web.sign_on import claims
from ocr_web.sign_on.providers import GITHUB, GITHUB_COM, Provider, is_protected
from ocr_web.sign_on.records import Identity
from reviews.gateways.http import Http
from reviews.web.actions import public_url

_ENDPOINTS = "authorization_endpoint", "token_endpoint", "userinfo_endpoint"


class Client(OAuth2Adapter):
    """The base of the OAuth clients.

    A subclass gives its scopes, and reads the person's identity.
    """

    provider_class: Any

    def __init__(self, request: HttpRequest, provider: Provider) -> None:
        OAuth2Adapter.__init__(self, request)
        self.configured = provider
        self.app = SocialApp(
            provider=self.provider_class.id,
            provider_id=provider.id,
            name=provider.name,
            client_id=provider.client_id,
            secret=provider.secret,
            settings={"server_url": provider.url, "oauth_pkce_enabled": True},
        )

    def get_provider(self) -> Any:
        provider = self.provider_class(self.request, self.app)
        provider.get_oauth2_adapter = lambda request: self
        return provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return callback_url(request, self.configured.kind)

    def scopes(self) -> list[str]:
        raise NotImplementedError

    def identity_of(self, login: SocialLogin, access_token: str, nonce: str) -> Identity:
        raise NotImplementedError


class _OpenID(Client, OpenIDConnectOAuth2Adapter):
    """The client for OpenID Connect and for GitLab."""

    provider_class = OpenIDConnectProvider

    @cached_property
    def openid_config(self) -> Mapping[str, Any]:
        """The provider's discovery document, checked for the right issuer and HTTPS endpoints.

        allauth trusts an ID token because it arrives over TLS, but makes neither check itself.
        """
        config: Mapping[str, Any] = super().openid_config
        if config["issuer"].rstrip("/") != self.configured.url:
            raise ValueError(f"it calls itself {config['issuer']}, not {self.configured.url}")
        for name in _ENDPOINTS:
            if not is_protected(config[name]):
                raise ValueError(f"its {name} does not use HTTPS")
        return config

    def scopes(self) -> list[str]:
        """Return the scopes to request.

        `groups` is requested only if the provider lists it, since some refuse an unknown scope.
        """
        usual = ["openid", "profile", "email"]
        if "groups" in self.openid_config.get("scopes_supported", ()):
            usual.append("groups")
        return list(self.configured.scopes or usual)

    def identity_of(self, login: SocialLogin, access_token: str, nonce: str) -> Identity:
        answers = login.account.extra_data
        if answers["id_token"].get("nonce") != nonce:
            raise ValueError("the ID token was made for another login")
        return claims.from_openid(self.configured, answers["id_token"], answers["userinfo"])


class _GitHub(Client, GitHubOAuth2Adapter):
    """The client for a GitHub OAuth app. It reads organisations and teams from GitHub's API."""

    provider_class = GitHubProvider

    def __init__(self, request: HttpRequest, provider: Provider) -> None:
        super().__init__(request, provider)
        self.api_url = github_api(provider.url)
        self.authorize_url = f"{provider.url}/login/oauth/authorize"
        self.access_token_url = f"{provider.url}/login/oauth/access_token"
        self.profile_url, self.emails_url = f"{self.api_url}/user", f"{self.api_url}/user/emails"

    def scopes(self) -> list[str]:
        return ["user:email", "read:org"]

    def identity_of(self, login: SocialLogin, access_token: str, nonce: str) -> Identity:
        headers = {"Authorization": f"Bearer {access_token}"}
        timeout = settings.SOCIALACCOUNT_REQUESTS_TIMEOUT
        with Http(self.configured.name, self.api_url, headers.copy, timeout) as api:
            # A person is waiting, so a call that timed out is not tried again.
            api.patience = 1
            organisations, teams = api.items("/user/orgs"), api.items("/user/teams")
        emails = [address.email for address in login.email_addresses if address.verified]
        user = login.account.extra_data
        return claims.from_github(self.configured, user, emails, organisations, teams)


def callback_url(request: HttpRequest, kind: str) -> str:
    return public_url(request, reverse("sign-on-callback", args=[kind]))


def github_api(url: str) -> str:
    if url == GITHUB_COM or url.endswith(".ghe.com"):
        return url.replace("://", "://api.", 1)
    return f"{url}/api/v3"


def client_for(request: HttpRequest, provider: Provider) -> Client:
    return (_GitHub if provider.kind == GITHUB else _OpenID)(request, provider)
