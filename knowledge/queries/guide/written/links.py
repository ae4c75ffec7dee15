"""Make the URL of a line in one of the repository's files."""

from functools import cached_property
from urllib.parse import quote, urlsplit

from django.urls import reverse

from reviews.forges.registry import FORGES
from reviews.queries.places import Place
from reviews.services.forge.git_access import web_url

_HOSTS = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "codeberg.org": "gitea",
    "gitea.com": "gitea",
}


class Links:
    """Links to files on the forge if one is known, and otherwise to ocr-web's own view of them."""

    def __init__(self, place: Place) -> None:
        self.repo, self._folder = place.repo, place.path

    @cached_property
    def _project(self) -> tuple[str, str]:
        """The kind of forge, and the project's page there."""
        repo = self.repo
        if repo.forge and repo.forge.kind in FORGES and repo.project:
            return repo.forge.kind, f"{web_url(repo.forge)}/{quote(repo.project)}"
        source = (
            repo.source if "://" in repo.source else f"ssh://{repo.source.replace(':', '/', 1)}"
        )
        address = urlsplit(source)
        if kind := _HOSTS.get(address.hostname or ""):
            return kind, f"https://{address.hostname}{quote(address.path.removesuffix('.git'))}"
        return "", ""

    @property
    def forge(self) -> str:
        return self._project[0]

    def to(self, path: str, line: int = 0) -> str:
        """Link to a file by branch, so that a published guide does not change with every commit."""
        kind, project = self._project
        if kind and self.repo.main_branch:
            spec = FORGES[kind]
            page = f"{project}/{spec.file_route}/{quote(f'{self.repo.main_branch}/{path}')}"
            return f"{page}?{spec.as_source}#L{line}" if line else page
        guide = {"repo": self.repo.name} | ({"path": self._folder} if self._folder else {})
        page = reverse("guide-file", query=guide | {"file": path})
        return f"{page}#L{line}" if line else page
