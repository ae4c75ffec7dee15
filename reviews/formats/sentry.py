"""Read a Sentry event from its API, a webhook or an SDK, and parse links and IDs of events."""

import re
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BeforeValidator

from reviews.domain.errors import UserError
from reviews.domain.fields import FilePath, Name, Ordinal, Text, Time
from reviews.domain.findings.identity import digest
from reviews.domain.links.errors import ErrorEvent, Frame, frame_path, plain_event_id
from reviews.domain.redaction import redact
from reviews.formats.parsing import Loose, Many, Problems, Sha, at, objects_in
from reviews.formats.source_file import SourceFile

MAX_EVENT_BYTES = 2 << 20
MAX_FRAMES = 50
_LIBRARY = re.compile(r"(?:^|/)(?:node_modules|site-packages|dist-packages|vendor)/")
_EVENT_ID = re.compile(r"[0-9a-f]{32}")


def _scalar(value: object) -> object:
    return "" if isinstance(value, dict | list) else value


class _Frame(Loose):
    absolute: FilePath = at("absPath", "abs_path", default="")
    filename: FilePath = ""
    module: Name = ""
    line: Ordinal = at("lineNo", "lineno", default=None)
    function: Name = ""
    in_app: bool | None = at("inApp", "in_app", default=None)
    context_line: Text = ""
    context: Many[tuple[int, Text]] = []

    @property
    def path(self) -> str:
        short, full = frame_path(self.filename), frame_path(self.absolute)
        path = full if full.endswith(short) else short
        # The JVM gives a bare file name, and the package apart.
        if "/" not in path and path.endswith((".java", ".kt", ".scala")):
            return "/".join([*self.module.split(".")[:-1], path])
        return path

    def record(self) -> Frame:
        code = self.context_line or dict(self.context).get(self.line or 0, "")
        return Frame(path=self.path, line=self.line, function=self.function, code=redact(code))


class _Event(Loose):
    event_id: Name = at("eventID", "event_id", "id", default="")
    issue_id: Name = at("groupID", "issue_id", "group_id", "groupId", default="")
    kind: Name = at("metadata.type", default="")
    url: Text = at("web_url", default="")
    release: Annotated[Name, BeforeValidator(_scalar)] = at(
        "release.version", "release", default=""
    )
    commit: Sha = at("release.lastCommit.id", default="")
    occurred_at: Time | None = at("dateCreated", "datetime", "timestamp", default=None)
    entries: list[Any] = []
    exception: Any = None
    threads: Any = None
    stacktrace: Any = None
    tags: Any = None

    @property
    def traces(self) -> list[dict[str, Any]]:
        """Return the parts with stack frames: exceptions, else threads, else a bare stack."""
        parts = {str(entry.get("type")): entry.get("data") for entry in objects_in(self.entries)}
        for name in "exception", "threads":
            part = parts.get(name) or getattr(self, name)
            values = part.get("values", [part]) if isinstance(part, dict) else part
            if isinstance(values, list) and (found := list(objects_in(values))):
                return [value for value in found if value.get("crashed")] or found
        return [{"stacktrace": parts.get("stacktrace") or self.stacktrace}]

    @property
    def tagged_release(self) -> str:
        tags = list(self.tags.items()) if isinstance(self.tags, dict) else self.tags
        for tag in tags if isinstance(tags, list) else ():
            match tag:
                case {"key": "release", "value": str(value)} | ["release", str(value)]:
                    return str(value)
        return ""


def parse(data: bytes) -> Any:
    if len(data) > MAX_EVENT_BYTES:
        raise UserError(f"An event has at most {MAX_EVENT_BYTES >> 20} MiB.")
    file = SourceFile(data)
    if file.damage:
        raise UserError(str(file.damage[0]))
    return file.first


def read_event(data: Any) -> ErrorEvent:
    """Read an event, keeping only what ocr-web stores.

    It may be wrapped, as in a webhook's body.
    """
    for wrapper in "data", "error", "event":
        data = (
            data[wrapper]
            if isinstance(data, dict) and isinstance(data.get(wrapper), dict)
            else data
        )
    event = Problems().parse(_Event, data, "") or _Event()
    frames = _frames(event)
    if not frames and not _EVENT_ID.fullmatch(plain_event_id(event.event_id)):
        raise UserError("This is not a Sentry event: it has no event ID and no stack frame.")
    release = event.release or event.tagged_release
    sha = re.search(r"(?:^|[@+_.-]g?)([0-9a-f]{7,64})$", release)
    kind = event.traces[-1].get("type") or event.kind
    return ErrorEvent(
        event_id=plain_event_id(event.event_id) or digest(frames, event.occurred_at, release),
        issue_id=event.issue_id,
        title=kind if isinstance(kind, str) else "",
        url=event.url,
        release=release,
        commit=event.commit or (sha[1] if sha else ""),
        occurred_at=event.occurred_at,
        frames=frames,
    )


def _frames(event: _Event) -> tuple[Frame, ...]:
    """List the application's own frames, starting at the failure.

    Sentry lists them the other way.
    """
    given = [
        frame
        for trace in event.traces
        if isinstance(stack := trace.get("stacktrace"), dict)
        if isinstance(listed := stack.get("frames"), list)
        for frame in listed
    ]
    frames = [f for f in Problems().each(_Frame, given[::-1][:1000], "frames") if f.path]
    own = [frame for frame in frames if frame.in_app] or [
        frame for frame in frames if frame.in_app is None and not _LIBRARY.search(frame.path)
    ]
    return tuple(dict.fromkeys(frame.record() for frame in own))[:MAX_FRAMES]


class Reference(NamedTuple):
    """Which Sentry event or issue a pasted link or ID refers to."""

    kind: str
    """`event`, `issue` or `short`."""
    id: str
    organization: str = ""


def read_reference(text: str) -> Reference:
    """Parse an ID, a short ID or a link. The link is never opened."""
    text = text.strip().strip("<>\"'")[:2000]
    if _EVENT_ID.fullmatch(plain_event_id(text)):
        return Reference("event", plain_event_id(text))
    if re.fullmatch(r"[0-9]{1,20}", text):
        return Reference("issue", text)
    if re.fullmatch(r"\w[\w-]{0,100}-\w{1,12}", text, re.ASCII):
        return Reference("short", text.upper())
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
    except ValueError:
        url = urlsplit("")
    owner = re.search(r"/organizations/([\w-]+)", url.path)
    organization = owner[1] if owner else (url.hostname or "").partition(".")[0]
    for kind, found in (
        ("event", re.search(r"[/:]([0-9a-f]{32})(?:/|$)", url.path)),
        ("issue", re.search(r"/issues/([0-9]{1,20})(?:/|$)", url.path)),
        ("short", re.search(r"/issues/([A-Z0-9_-]{1,100}-[A-Z0-9]+)(?:/|$)", url.path)),
    ):
        if found:
            return Reference(kind, found[1], organization)
    raise UserError(
        "Give a Sentry link, an event ID, a short ID such as SHOP-4F, or an event's JSON."
    )
