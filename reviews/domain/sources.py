"""Validate the git source and the repository name that a user types."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_NAME_CHARS

# `ext::` and other remote helpers run commands, so transports are an allow-list.
TRANSPORTS = ("https", "http", "ssh", "git", "file")

_SCP_STYLE = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]+:(?!:)(?!//)\S+")
_NAME = re.compile(r"[\w.][\w.@+ -]*(?:/[\w.][\w.@+ -]*)*")


@dataclass(frozen=True)
class Source:
    """Where a git repository is, with any credentials separated from its URL."""

    location: str
    """A URL with no secret in it, or a path."""
    is_local: bool
    token: str = ""
    """`user:password`, or a bare token, that was typed inside the URL."""


def parse_source(text: str) -> Source:
    """Parse a path or git URL. Raise `UserError` if it is malformed or its transport is unsafe."""
    text = text.strip()
    if not text or text.startswith("-") or not text.isprintable():
        raise UserError("Give the path or the URL of a git repository.")
    if "://" not in text:
        if re.match(r"\w+::", text):
            raise UserError(_transport_message())
        return Source(text, is_local=not _SCP_STYLE.fullmatch(text))
    try:
        url = urlsplit(text)
        host, _port = url.hostname, url.port
    except ValueError as error:
        raise UserError("The URL's host or port cannot be read.") from error
    if url.scheme not in TRANSPORTS:
        raise UserError(_transport_message())
    if url.scheme == "file":
        return Source(unquote(url.path), is_local=True)
    if not host or host.startswith("-"):
        raise UserError("The URL names no host.")
    userinfo, _, address = url.netloc.rpartition("@")
    if url.scheme not in ("http", "https"):
        if url.password:
            raise UserError("SSH takes a key, not a password in the URL.")
        return Source(text.rstrip("/"), is_local=False)
    clean = url._replace(netloc=address, query="", fragment="").geturl().rstrip("/")
    return Source(clean, is_local=False, token=unquote(userinfo))


def _transport_message() -> str:
    return f"A git URL must use one of: {', '.join(TRANSPORTS)}."


def default_name(location: str) -> str:
    """The last part of the path, as `git clone` would name the folder."""
    last = re.split(r"[/\\:]", re.sub(r"[/\\]?\.git$", "", location.rstrip("/\\")))[-1]
    return re.sub(r"[^\w.@+ -]+", "-", last).strip("-+@ ") or "repository"


def checked_name(name: str) -> str:
    name = name.strip()
    dots = {".", ".."} & set(name.split("/"))
    if len(name) > MAX_NAME_CHARS or dots or not _NAME.fullmatch(name):
        raise UserError(
            f"A repository name has up to {MAX_NAME_CHARS} letters, digits, spaces and . _ - + @ /"
            ", such as shop or acme/shop."
        )
    return name
