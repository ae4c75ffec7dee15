"""Read and validate the environment variables that docs/settings.md lists.

To add a setting, add a field to `Environment`. An invalid value raises one error that names its
variable.
"""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from email.utils import getaddresses
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from ocr_web.sign_on import providers
from ocr_web.sign_on.providers import Provider

PREFIX = "OCR_WEB_"
MIN_KEY_CHARS = 32

_SWITCH = dict.fromkeys(["1", "true", "yes", "on"], True)
_SWITCH |= dict.fromkeys(["0", "false", "no", "off"], False)
_MAIL_PORTS = {"smtp+tls": 587, "smtp+ssl": 465, "smtp": 25}
_HOST = re.compile(r"\*|[\w.-]+|\[[0-9a-f:.]+\]", re.ASCII)


def _folder(text: str) -> Path:
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError as error:
        raise ValueError(f"cannot be resolved: {text}") from error


def _model(text: str) -> str:
    """Read an embedding model's name. A relative folder is made absolute, to work from anywhere."""
    if text.lower() == "off":
        return "off"
    return str(_folder(text)) if text.startswith((".", "~")) else text


def _one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {text!r}")
        return text.lower()

    return read


def _between(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise ValueError(f"must be a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return read


def _switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise ValueError(f"must be true or false, not {text!r}")
    return _SWITCH[text.lower()]


def _key(text: str) -> str:
    if len(text) < MIN_KEY_CHARS:
        raise ValueError(f"must have at least {MIN_KEY_CHARS} characters")
    return text


def _hosts(text: str) -> tuple[str, ...]:
    hosts = tuple(text.lower().replace(",", " ").split())
    if wrong := [host for host in hosts if not _HOST.fullmatch(host)]:
        raise ValueError(f"takes host names with no scheme or port, not {wrong[0]!r}")
    return hosts


def _origin(text: str) -> str:
    """Read the public URL, and normalise it to the form of a browser's `Origin` header.

    Django's CSRF check compares the two as text.
    """
    found = re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?/?", text.lower())
    if not found:
        raise ValueError("must be an address with no path, such as https://reviews.example.com")
    scheme, host, port = found.groups("")
    usual = ":443" if scheme == "https" else ":80"
    return f"{scheme}://{host}{'' if port == usual else port}"


def _scheme(url: str) -> str:
    """Return a URL's scheme. The error does not quote the URL, which may contain a password."""
    try:
        parts = urlsplit(url)
        _port = parts.port
    except ValueError:
        raise ValueError("is not a URL. Percent-encode any / # ? or @ in its password") from None
    return parts.scheme


def _web_address(url: str) -> str:
    if _scheme(url) not in ("http", "https"):
        raise ValueError("must start with http:// or https://")
    return url


def _provider_address(url: str) -> str:
    """Read a sign-on provider's URL. It must be secure, because the client secret is sent to it."""
    parts = urlsplit(_web_address(url))
    if not providers.is_protected(url):
        raise ValueError("must start with https://, unless it is on this machine")
    if parts.query or parts.fragment or parts.username or "/.well-known/" in parts.path:
        raise ValueError("must be the provider's own address, such as https://id.example.com")
    if len(url) > providers.MAX_URL_CHARS:
        raise ValueError(f"must have at most {providers.MAX_URL_CHARS} characters")
    return url.rstrip("/")


def _scopes(text: str) -> tuple[str, ...]:
    scopes = tuple(text.replace(",", " ").split())
    if "openid" not in scopes:
        raise ValueError("must include openid")
    return scopes


def _needs(module: str, extra: str) -> None:
    if not find_spec(module):
        raise ValueError(f"needs a driver: run `pip install '.[{extra}]'` in ocr-web's clone")


def _database(url: str) -> dict[str, Any]:
    if _scheme(url) in ("postgres", "postgresql"):
        _needs("psycopg", "postgres")
    elif _scheme(url) != "sqlite":
        raise ValueError("must start with postgres:// or sqlite://")
    database = dict(environ.Env.db_url_config(url))
    if database.get("NAME") in (None, "", ":memory:"):
        raise ValueError("must name a database")
    return database


def _broker(url: str) -> str:
    if _scheme(url) not in ("redis", "rediss"):
        raise ValueError("must start with redis:// or rediss://")
    _needs("redis", "redis")
    return url


def _mail_server(url: str) -> dict[str, Any]:
    # django-environ reads smtps:// as STARTTLS, and most other programs do not, so it is refused.
    if (scheme := _scheme(url)) not in _MAIL_PORTS:
        raise ValueError(
            "must start with smtp+tls:// (STARTTLS), smtp+ssl:// (TLS from the start) or smtp://"
        )
    parts = urlsplit(url)
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(
            "must end with the server's host or port, as in smtp+tls://example.com:587"
        )
    if bool(parts.username) != bool(parts.password):
        raise ValueError("must have both a user and a password, or neither")
    is_plain = scheme == "smtp" and not providers.is_protected(f"http://{parts.netloc}")
    if parts.password and is_plain:
        raise ValueError("would send its password unencrypted. Start it with smtp+tls://")
    return {**environ.Env.email_url_config(url), "EMAIL_PORT": parts.port or _MAIL_PORTS[scheme]}


def _sender(text: str) -> str:
    found = getaddresses([text])
    is_one = len(found) == 1 and text.isprintable()
    if not (is_one and re.fullmatch(r"[\w.+=-]+@[\w.-]+", found[0][1], re.ASCII)):
        raise ValueError(f"must be one address, such as 'Reviews <ocr@example.com>', not {text!r}")
    return text


def _variable(name: str, read: Callable[[str], object], default: object) -> Any:
    """Declare a field of `Environment`: its variable's name, its parser and its default."""
    return field(default=default, metadata={"name": name, "read": read})


@dataclass(frozen=True, repr=False)
class Environment:
    """The validated value of every setting. It has no `repr`, because it holds secrets."""

    home: Path = _variable("OCR_WEB_HOME", _folder, user_data_path("ocr-web"))
    search: str = _variable("OCR_WEB_SEARCH", _one_of("tantivy", "whoosh"), "tantivy")
    secret_key: str = _variable("OCR_WEB_SECRET_KEY", _key, "")
    public_url: str = _variable("OCR_WEB_PUBLIC_URL", _origin, "")
    allowed_hosts: tuple[str, ...] = _variable("OCR_WEB_ALLOWED_HOSTS", _hosts, ())
    behind_proxy: bool = _variable("OCR_WEB_BEHIND_PROXY", _switch, False)
    log_level: str = _variable(
        "OCR_WEB_LOG_LEVEL", _one_of("debug", "info", "warning", "error"), "warning"
    )
    log_format: str = _variable("OCR_WEB_LOG_FORMAT", _one_of("text", "json"), "text")
    requests_per_minute: int = _variable("OCR_WEB_REQUESTS_PER_MINUTE", _between(0, 10**7), 3000)
    trace_days: int = _variable("OCR_WEB_TRACE_DAYS", _between(0, 36500), 0)
    parallel_jobs: int = _variable("OCR_WEB_PARALLEL_JOBS", _between(1, 32), 2)
    lease_seconds: int = _variable("OCR_WEB_LEASE_SECONDS", _between(2, 3600), 30)
    code_wait_days: int = _variable("OCR_WEB_CODE_WAIT_DAYS", _between(0, 3650), 14)
    judge_url: str = _variable("OCR_WEB_JUDGE_URL", _web_address, "")
    judge_model: str = _variable("OCR_WEB_JUDGE_MODEL", str, "")
    judge_key: str = _variable("OCR_WEB_JUDGE_KEY", str, "")
    # Only checked for typos here: `review` reads it without Django.
    reviewers: str = _variable("OCR_WEB_REVIEWERS", str, "")
    database: dict[str, Any] | None = _variable("DATABASE_URL", _database, None)
    broker_url: str = _variable("CELERY_BROKER_URL", _broker, "")
    oidc_issuer: str = _variable("OCR_WEB_OIDC_ISSUER", _provider_address, "")
    oidc_client_id: str = _variable("OCR_WEB_OIDC_CLIENT_ID", str, "")
    oidc_client_secret: str = _variable("OCR_WEB_OIDC_CLIENT_SECRET", str, "")
    oidc_name: str = _variable("OCR_WEB_OIDC_NAME", str, "")
    oidc_scopes: tuple[str, ...] = _variable("OCR_WEB_OIDC_SCOPES", _scopes, ())
    oidc_groups_claim: str = _variable("OCR_WEB_OIDC_GROUPS_CLAIM", str, "groups")
    github_url: str = _variable("OCR_WEB_GITHUB_URL", _provider_address, providers.GITHUB_COM)
    github_client_id: str = _variable("OCR_WEB_GITHUB_CLIENT_ID", str, "")
    github_client_secret: str = _variable("OCR_WEB_GITHUB_CLIENT_SECRET", str, "")
    gitlab_url: str = _variable("OCR_WEB_GITLAB_URL", _provider_address, providers.GITLAB_COM)
    gitlab_client_id: str = _variable("OCR_WEB_GITLAB_CLIENT_ID", str, "")
    gitlab_client_secret: str = _variable("OCR_WEB_GITLAB_CLIENT_SECRET", str, "")
    judge_trial: bool = _variable("OCR_WEB_JUDGE_TRIAL", _switch, False)
    email: dict[str, Any] | None = _variable("OCR_WEB_EMAIL_URL", _mail_server, None)
    email_from: str = _variable("OCR_WEB_EMAIL_FROM", _sender, "")
    email_timeout: int = _variable("OCR_WEB_EMAIL_TIMEOUT", _between(1, 600), 30)
    embedding_model: str = _variable("OCR_WEB_EMBEDDING_MODEL", _model, "")
    embedding_url: str = _variable("OCR_WEB_EMBEDDING_URL", _web_address, "")
    embedding_key: str = _variable("OCR_WEB_EMBEDDING_KEY", str, "")
    ask_with: str = _variable("OCR_WEB_ASK_WITH", str, "")
    ask_per_hour: int = _variable("OCR_WEB_ASK_PER_HOUR", _between(1, 1000), 20)

    def sign_on_providers(self) -> dict[str, Provider]:
        """Return the configured sign-on providers by kind, in the order of their login buttons."""
        oidc = Provider(
            providers.OIDC,
            self.oidc_name or urlsplit(self.oidc_issuer).hostname or "",
            self.oidc_issuer,
            self.oidc_client_id,
            self.oidc_client_secret,
            self.oidc_scopes,
            self.oidc_groups_claim,
        )
        github = self.github_url, self.github_client_id, self.github_client_secret
        gitlab = self.gitlab_url, self.gitlab_client_id, self.gitlab_client_secret
        forges = (
            Provider(providers.GITHUB, "GitHub", *github),
            Provider(providers.GITLAB, "GitLab", *gitlab),
        )
        return {provider.kind: provider for provider in (oidc, *forges) if provider.client_id}


VARIABLES: list[str] = [setting.metadata["name"] for setting in fields(Environment)]


def read_environment(given: Mapping[str, str]) -> Environment:
    """Parse and check all the settings. A variable with an empty value counts as unset."""
    _reject_typos(given)
    values = {}
    for setting in fields(Environment):
        name = setting.metadata["name"]
        if text := given.get(name, "").strip():
            try:
                values[setting.name] = setting.metadata["read"](text)
            except ValueError as error:
                raise ImproperlyConfigured(f"{name} {error}.") from None
    if "judge_url" in values and "judge_model" not in values:
        raise ImproperlyConfigured("OCR_WEB_JUDGE_URL needs OCR_WEB_JUDGE_MODEL.")
    if "embedding_url" in values and "embedding_model" not in values:
        raise ImproperlyConfigured("OCR_WEB_EMBEDDING_URL needs OCR_WEB_EMBEDDING_MODEL.")
    if "email" in values and "email_from" not in values:
        raise ImproperlyConfigured("OCR_WEB_EMAIL_URL needs OCR_WEB_EMAIL_FROM.")
    _reject_half_providers(values)
    return Environment(**values)


def _reject_half_providers(values: Mapping[str, object]) -> None:
    """Refuse a sign-on provider that has only some of the variables that it needs."""
    for kind in providers.KINDS:
        needed = ["client_id", "client_secret"]
        if kind == providers.OIDC:
            needed.insert(0, "issuer")
        given = [name for name in values if name.startswith(f"{kind}_")]
        missing = [f"{kind}_{name}" for name in needed if f"{kind}_{name}" not in values]
        if given and missing:
            lacking = " and ".join(PREFIX + name.upper() for name in missing)
            raise ImproperlyConfigured(f"{PREFIX}{given[0].upper()} needs {lacking}.")


def _reject_typos(given: Mapping[str, str]) -> None:
    # Only near misses: CI jobs and Kubernetes set variables of their own under this prefix.
    known = {name.removeprefix(PREFIX): name for name in VARIABLES}
    for name in given:
        if name.upper().startswith(PREFIX) and name not in VARIABLES:
            ending = name.upper().removeprefix(PREFIX)
            for meant in difflib.get_close_matches(ending, known, n=1, cutoff=0.75):
                raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {known[meant]}?")
