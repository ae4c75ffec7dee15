"""The options of each kind of connection, and checks for its URL. Secrets are kept elsewhere."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from reviews.domain.errors import UserError
from reviews.domain.fields import Name, Record, names_in

DEFAULT_URLS = {
    "github": "https://github.com",
    "gitlab": "https://gitlab.com",
    "sentry": "https://sentry.io",
}


def _project_keys(value: object) -> object:
    return names_in(value.upper()) if isinstance(value, str) else value


def _url_or_empty(text: str) -> str:
    return text and checked_url(text)


class GitHubOptions(Record):
    app_id: Annotated[str, Field(pattern=r"^[\w.]*$")] = ""
    installation_id: Annotated[str, Field(pattern=r"^\d*$")] = ""


class JiraOptions(Record):
    projects: Annotated[
        list[Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9_]{1,9}$")]],
        BeforeValidator(_project_keys),
        Field(min_length=1),
    ]
    email: Name = ""
    """Jira Cloud needs an e-mail address with its token. Data Center needs only the token."""
    issue_type: Name = ""
    approved_status: Name = ""
    """The status that a ticket is moved to once a commit for it is approved. Empty turns this
    off."""
    dry_run: bool = False
    moving_since: str = ""
    """Set when the rule is switched on or changed. Commits from before then move nothing."""
    site_url: Annotated[str, AfterValidator(_url_or_empty)] = ""
    """The URL at which people open tickets, if the API has another URL, as with a scoped token."""


class SentryOptions(Record):
    organization: Annotated[str, Field(pattern=r"^[\w-]+$")]
    installation: Annotated[str, Field(pattern=r"^[\w-]*$")] = ""


class AlertsOptions(Record):
    digests_only: bool = False
    """For a team's channel. Alerts name every repository, restricted ones too."""


OPTIONS: dict[str, type[Record]] = {
    "github": GitHubOptions,
    "gitlab": Record,
    "jira": JiraOptions,
    "sentry": SentryOptions,
    "alerts": AlertsOptions,
}


def checked_url(text: str) -> str:
    """Return a service's base URL without its trailing slash, or raise `UserError`."""
    text = text.strip().rstrip("/")
    try:
        url = urlsplit(text)
        is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not text.isprintable() or re.search(r"[\s@#]", text):
        raise UserError("Give a URL such as https://git.example.com, with no password in it.")
    return text


def is_atlassian_gateway(url: str) -> bool:
    """Return whether this is the API URL that Jira's scoped tokens must use.

    It has the form https://api.atlassian.com/ex/jira/CLOUD_ID.
    """
    return bool(re.fullmatch(r"/ex/jira/[\w-]+", urlsplit(url).path))


def checked_project(text: str, kind: str) -> str:
    """Kept for compatibility. New code calls `ForgeSpec.checked_project`."""
    return project_path(text, has_subgroups=kind != "github")


def project_path(text: str, has_subgroups: bool) -> str:
    """Extract `owner/name` from what a person typed, which may be a web or clone URL."""
    path = re.sub(r"^\w+://[^/]+|^[^/]+:", "", text.strip()).strip("/").removesuffix(".git")
    more = "+" if has_subgroups else ""
    if not re.fullmatch(rf"\w[\w.-]*(?:/\.?[\w-][\w.-]*){more}", path):
        raise UserError("Name the project on the forge, such as acme/shop.")
    return path
