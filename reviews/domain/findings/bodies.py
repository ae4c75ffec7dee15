"""The records that a review body or a conversation comment is parsed into."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    """One finding that a bot lists in a review body or a conversation comment."""

    text: str
    """Markdown, written as an inline comment would be: the title first, and prompts folded."""
    section: str = ""
    """The heading that it stands under, such as `Nitpick comments`."""
    path: str = ""
    path_digest: str = ""
    """The SHA-256 of the path in hex, when a link holds that and the path is not printed."""
    line_start: int | None = None
    line_end: int | None = None
    commit: str = ""
    """The commit that the lines belong to, when the post names it."""
    labels: tuple[str, ...] = ()
    """The words that state its severity and category."""
    is_repeat: bool = False
    """The reviewer says that it has raised this before."""
    mark: str = ""
    """The reviewer's own words for "addressed"."""


@dataclass(frozen=True, slots=True)
class Body:
    """The result of splitting one post: the layout that read it, and its findings."""

    layout: str = ""
    """The name of the layout, or "" if none was recognised. A summary or a notice has a layout but
    no entries."""
    marker: str = ""
    """The reviewer that writes this layout, such as `pr-agent`."""
    entries: tuple[Entry, ...] = ()
    read_in_part: bool = False
    """The post announces more findings than the parser could extract."""
