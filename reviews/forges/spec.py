"""What the product needs to know about a forge. Each forge's folder exports one `ForgeSpec`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from reviews.domain.connections import project_path
from reviews.domain.errors import UserError
from reviews.domain.fields import Name, Ordinal, Record
from reviews.domain.translation import gettext_noop as gettext_noop  # A released name.
from reviews.formats.bots import own
from reviews.formats.format import Format

if TYPE_CHECKING:
    from reviews.forges.client import Forge
    from reviews.forges.posting import Poster

Headers = Mapping[str, str]
OWN_MARK = own.MARK
"""What each comment of the pull-request bot starts with."""


class Ability(StrEnum):
    """A feature that only some forges offer."""

    CI_ARTIFACTS = "ci_artifacts"
    ANNOTATIONS = "annotations"
    APP = "app"
    FOLDING = "folding"
    """Its poster can fold a thread away."""


class HookEvent(Record):
    """The project and pull request that a webhook is about. Unknown fields are empty."""

    delivery: Name = ""
    """The delivery's ID, which stays the same when the forge sends the event again."""
    name: Name = ""
    """The forge's own word for the event, such as `issue_comment`."""
    action: Name = ""
    """Its word for what happened, such as `opened`."""
    project: Name = ""
    number: Ordinal = None
    """The pull request's number. A push, or a comment on an issue, has none."""


@dataclass(frozen=True)
class FormField:
    """The input for one field of the options record."""

    name: str
    label: str
    help: str = ""


def _no_poster(*_: object) -> "Poster":
    raise UserError("The bot cannot post to this kind of forge.")


@dataclass(frozen=True, kw_only=True)
class ForgeSpec:
    """Describes one forge: its client, readers, poster, webhooks and connection form."""

    kind: str
    """Stored with each connection, in at most 10 characters."""
    label: str
    default_url: str = ""
    """The URL of the hosted service, if most people use that."""
    options: type[Record] = Record
    client: Callable[..., "Forge"]
    """Builds the client from the URL, the secret, and the options by name. It imports the client
    only when it is called, because commands that only read files load specs too."""
    poster: Callable[..., "Poster"] = _no_poster
    """Builds the poster from that client, the project and, optionally, a `posting.Pace`."""
    readers: Sequence[Format]
    is_signed: Callable[[str, Headers, bytes], bool]
    """Checks a webhook's signature, given the secret, the headers and the raw body."""
    event: Callable[[Headers, object], HookEvent]
    """Parses a webhook, given the headers and the parsed body, which may have any shape."""
    push_events: Sequence[str] = ("push",)
    ci_events: Sequence[str] = ()
    """The events after which there may be new CI artifacts."""
    access_events: Sequence[str] = ()
    """The events which mean that the credentials now have access to different projects."""
    fields: Sequence[FormField] = ()
    key_label: str = ""
    """The label of the secret's input, if the secret may be a key of several lines."""
    request_refs: str
    """A request's last commit is at this prefix, its number and `/head`."""
    git_user: str
    """The user name that goes with a token in git over HTTP."""
    file_route: str = "blob"
    """The part of a file's URL that comes between the project and the branch."""
    as_source: str = "plain=1"
    """The query that shows a Markdown file as its lines."""
    infers_replies: bool = False
    """Whether its reader works out which comments answer others, partly from who is a bot."""
    has_subgroups: bool = False
    """Whether a project's name may have more parts than `owner/name`."""
    abilities: frozenset[Ability] = frozenset()

    def git_login(self, token: str) -> str:
        """The git credentials for a token, in the form that `Remote` takes."""
        return token and f"{self.git_user}:{token}"

    def checked_project(self, text: str) -> str:
        return project_path(text, self.has_subgroups)
