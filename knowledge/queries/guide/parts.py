"""What a guide is made of. The page, the Markdown and the JSON all show these."""

from dataclasses import dataclass, field
from functools import cached_property

from django.urls import reverse

from reviews.domain.findings.moves import is_within
from reviews.models import Repository
from reviews.queries.places import Place


@dataclass(frozen=True)
class Item:
    """One entry of a guide, with links to its evidence."""

    title: str
    url: str
    """A path on this site, which starts with a slash, or a full URL on a forge."""
    facts: str = ""
    text: str = ""
    """Markdown."""
    diff: str = ""
    sources: list[str] = field(default_factory=list)
    """The URLs of further findings."""
    pin: int | None = None
    key: str = ""
    """Identifies the entry within its section, and stays the same when its counts change."""
    findings: list[str] = field(default_factory=list)
    """The IDs of the findings that it is based on. More may be added as history grows."""
    file: str = ""
    """The repository's file that it quotes or is about. A published guide links there."""
    line: int | None = None
    is_own: bool = False
    """The team wrote its text, so a file keeps that Markdown. All other text is escaped."""
    reworded_by: str = ""


@dataclass(frozen=True)
class Section:
    """A titled list of entries. The page shows a brief section in its sidebar."""

    key: str
    title: str
    items: list[Item]
    is_brief: bool = False
    most: int | None = None
    """How many items are shown. Give more, best first, so that hiding one makes room."""


@dataclass(frozen=True)
class Area:
    """What a guide is about: a repository and a folder or file in it, or "" for all of it."""

    repo: Repository
    folder: str

    @cached_property
    def place(self) -> Place:
        return Place(self.repo, self.folder)

    @property
    def scope(self) -> dict[str, str]:
        """The list filters that select its commits and findings, including those before a move."""
        moved = {"earlier_names": "true"} if self.place.earlier_names else {}
        return {"repo": self.repo.name} | ({"path": self.folder} if self.folder else {}) | moved

    def url(self, page: str, **filters: str) -> str:
        query = self.scope | filters
        if page not in ("commits", "findings"):
            query.pop("earlier_names", None)
        return reverse(page, query=query)

    def holds(self, path: str) -> bool:
        return any(is_within(path, name) for name in self.place.names)


@dataclass(frozen=True)
class Guide:
    """The onboarding guide for one area."""

    area: Area
    sections: list[Section]
    folders: list[str]
    """The busiest folders inside it."""

    @property
    def title(self) -> str:
        return "/".join(filter(None, [self.area.repo.name, self.area.folder]))
