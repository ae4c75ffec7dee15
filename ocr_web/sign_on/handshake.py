"""The OAuth flow: send a person to the provider, and learn who they are when they return.

allauth runs the code flow, with its state and PKCE. Its login views are not used, because they
would also create accounts and keep the ID token in the session.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import requests
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from ocr_web.accounts.digests import new_secret
from ocr_web.sign_on.clients import client_for
from ocr_web.sign_on.providers import Provider
from ocr_web.sign_on.records import Identity
from reviews.domain.errors import UserError
from reviews.domain.redaction import redact
from reviews.gateways.http import SHAPE_ERRORS, ServiceError

log = logging.getLogger(__name__)


class Failed(UserError):
    """A login did not complete. `status` is the HTTP status of the page that says so."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Purpose:
    """What to do when the person returns from the provider. It is kept in their session."""

    next: str = "/"
    owner: int | None = None
    """The logged-in person who is linking a login."""
    invitation: str = ""
    """The digest of the invitation that is being accepted."""
    separately: bool = False
    nonce: str = field(default_factory=new_secret)


@dataclass(frozen=True)
class Return:
    """What `begin` stored for a login, as found again when the person returns."""

    purpose: Purpose
    verifier: str = field(repr=False)


def begin(request: HttpRequest, provider: Provider, purpose: Purpose) -> str:
    """Start a login, and return the provider's URL to send the person to."""
    # The state is kept in a session, so each login that is begun and abandoned leaves one.
    request.session.clear_expired()
    client = client_for(request, provider)
    with _explaining(provider):
        answer = client.get_provider().redirect(
            request,
            "login",
            data=asdict(purpose),
            scope=client.scopes(),
            auth_params={"nonce": purpose.nonce},
        )
    # allauth adds a second question mark to an endpoint that has a query of its own.
    endpoint = client.authorize_url
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{answer.url[len(endpoint) + 1 :]}"


def recognise(request: HttpRequest, provider: Provider) -> Return:
    """Find the login that this browser started. Each login can be found only once."""
    theirs = client_for(request, provider).get_provider()
    try:
        state = theirs.unstash_redirect_state(request, request.GET.get("state", ""))
    except PermissionDenied:
        said = _(
            "This login was finished already, took over ten minutes, "
            "or began in another browser or at another address."
        )
        raise Failed(said, 400) from None
    return Return(Purpose(**state["data"]), state["pkce_code_verifier"])


def finish(request: HttpRequest, provider: Provider, back: Return) -> Identity:
    """Exchange the code for the person's identity. The provider's tokens are not stored."""
    if request.GET.get("error") == "access_denied":
        raise Failed(_("The login was cancelled or refused at %s.") % provider.name, 403)
    client = client_for(request, provider)
    with _explaining(provider):
        if "error" in request.GET or not request.GET.get("code"):
            raise OAuth2Error(request.GET.get("error"), request.GET.get("error_description"))
        caller = client.get_client(request, client.app)
        answer = client.get_access_token_data(request, client.app, caller, back.verifier)
        token = client.parse_token(answer)
        login = client.complete_login(request, client.app, token, response=answer)
        return client.identity_of(login, token.token, back.purpose.nonce)


@contextmanager
def _explaining(provider: Provider) -> Iterator[None]:
    """Turn a provider's failure into `Failed`.

    The details go only to the log, because a stranger may be reading the page.
    """
    try:
        yield
    except (OSError, OAuth2Error, ServiceError, ImproperlyConfigured, *SHAPE_ERRORS) as error:
        cause = repr(error.__cause__ or error).replace(provider.secret, "[secret]")
        log.warning("A login through %s failed: %s", provider.url, redact(cause)[:500])
        if _is_outage(error):
            said, status = _("%s cannot be reached. Try again shortly."), 503
        elif isinstance(error, OAuth2Error):
            said, status = _("%s did not confirm this login. The server's log says why."), 400
        else:
            said, status = (
                _("%s gave an answer that cannot be used. The server's log says why."),
                502,
            )
        raise Failed(said % provider.name, status) from None


def _is_outage(error: Exception) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500
    if isinstance(error, ServiceError):
        return error.is_passing
    return isinstance(error, requests.ConnectionError | requests.Timeout)
