"""Configure the HTTP session with which allauth calls a provider."""

import requests
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter


class Adapter(DefaultSocialAccountAdapter):
    """Makes allauth's calls ignore `~/.netrc` and follow no redirects."""

    def get_requests_session(self) -> requests.Session:
        session: requests.Session = super().get_requests_session()
        # With no `auth`, requests puts a login from ~/.netrc in place of the person's token. The
        # provider would then say that everyone is that account. It does so after a redirect too.
        session.auth = lambda request: request
        session.max_redirects = 0
        return session
