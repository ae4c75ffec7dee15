"""Decide what becomes of each of an organisation's projects. Nothing is written here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from django.db.models import Q
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.sources import checked_name
from reviews.forges.client import Project
from reviews.models import Connection, KnownProject, Repository
from reviews.organisations.choices import Choices, first_match
from reviews.services.forge import origins
from reviews.services.forge.git_access import web_url

_SSH = re.compile(r"(?:ssh://)?(?:[\w.-]+@)?([\w.-]+)(?::\d+/|[:/])(?!/)(.+)")


class Outcome(StrEnum):
    """What following an organisation does with one of its projects. This is not a verdict."""

    ADD = "add"
    CONNECT = "connect"
    """A repository that is here gains the connection or its git source."""
    RENAME = "rename"
    PRESENT = "present"
    LEFT_OUT = "left out"


@dataclass(frozen=True)
class Entry:
    """One line of the preview: a project, and what will be done with it."""

    project: Project
    outcome: Outcome
    name: str = ""
    """The repository's name here."""
    is_restricted: bool = False
    note: str = ""
    repo: Repository | None = None

    @property
    def changes_something(self) -> bool:
        return self.outcome in (Outcome.ADD, Outcome.CONNECT, Outcome.RENAME)

    @property
    def is_exposed(self) -> bool:
        """Whether the project is private on the forge, but open to everyone in ocr-web."""
        return bool(self.name) and self.project.private and not self.is_restricted


def host_of(connection: Connection) -> str:
    return urlsplit(web_url(connection)).netloc.lower()


def path_on(connection: Connection, source: str) -> str:
    """The project that a git source names, in lower case. Empty if it is on another host."""
    home, source = urlsplit(web_url(connection).lower()), source.lower().removesuffix(".git")
    if web := re.fullmatch(rf"https?://{re.escape(home.netloc + home.path)}/(.+)", source):
        return web[1]
    ssh = _SSH.fullmatch(source)
    return ssh[2] if ssh and ssh[1] == home.hostname else ""


def _path_of(connection: Connection, repo: Repository) -> str:
    if repo.forge and host_of(repo.forge) == host_of(connection):
        return repo.project.lower()
    return path_on(connection, repo.source)


def unlisted(connection: Connection, owner: str, plan: Sequence[Entry]) -> list[str]:
    """The names of repositories whose project the organisation does not list."""
    listed, inside = {entry.name for entry in plan}, f"{owner.lower()}/"
    paths = {entry.project.project.lower() for entry in plan}
    return [
        repo.name
        for repo in Repository.objects.filter(removing_since=None).select_related("forge")
        if (path := _path_of(connection, repo)).startswith(inside)
        and repo.name not in listed
        and path not in paths
    ]


def make_plan(
    connection: Connection, owner: str, choices: Choices, projects: Sequence[Project]
) -> list[Entry]:
    # A list that changes while it is paged can name a project twice.
    once = {project.id: project for project in projects}
    listed = sorted(once.values(), key=lambda project: project.project.lower())
    planner = _Planner(connection, owner, choices, listed)
    return [planner.entry_for(project) for project in listed]


class _Planner:
    def __init__(
        self, connection: Connection, owner: str, choices: Choices, projects: Sequence[Project]
    ) -> None:
        self.connection, self.owner, self.choices = connection, owner, choices
        repos = list(Repository.objects.select_related("forge").order_by("pk"))
        self.taken = {repo.name.casefold() for repo in repos}
        self.by_path: dict[str, Repository] = {}
        for repo in sorted(repos, key=lambda repo: not repo.forge_id):
            if not repo.removing_since:
                self.by_path.setdefault(_path_of(self.connection, repo), repo)
        host = host_of(connection)
        rows = list(KnownProject.objects.filter(Q(host=host) | Q(connection=connection.pk or 0)))
        self.known = {row.forge_id: row.path.lower() for row in rows if row.host == host}
        listed = {project.id for project in projects}
        # A listed project is recognised by its ID, whichever project has its old path now.
        self.once_here = {
            row.path.lower() for row in rows if row.host != host or row.forge_id not in listed
        }
        self.renamed = self._renamed(projects)
        for repo in self.renamed.values():
            del self.by_path[_path_of(self.connection, repo)]

    def _renamed(self, projects: Sequence[Project]) -> dict[str, Repository]:
        """Find the repositories whose project was renamed, by project ID.

        If the new path already has a repository, both stay as they are.
        """
        now = {project.id: project.project.lower() for project in projects}
        old = {id: self.known[id] for id in now if self.known.get(id, now[id]) != now[id]}
        vacated = {path: id for id, path in old.items() if path in self.by_path}
        return {
            id: self.by_path[path]
            for path, id in vacated.items()
            if now[id] in vacated or now[id] not in self.by_path
        }

    def entry_for(self, project: Project) -> Entry:
        if repo := self.renamed.get(project.id):
            note = _("It was renamed from %s.") % _path_of(self.connection, repo)
            return Entry(project, Outcome.RENAME, repo.name, repo.is_restricted, note, repo)
        refusal = self._refusal(project)
        if repo := self.by_path.get(project.project.lower()):
            note = "" if refusal else self._gain(repo, project)
            outcome = Outcome.CONNECT if note else Outcome.PRESENT
            return Entry(project, outcome, repo.name, repo.is_restricted, note, repo)
        if project.id in self.known or project.project.lower() in self.once_here:
            refusal = _("It was deleted from ocr-web. To get it back, add it by its URL.")
        if refusal:
            return Entry(project, Outcome.LEFT_OUT, note=refusal)
        return self._named(project)

    def _short_name(self, project: Project) -> str:
        is_inside = project.project.lower().startswith(f"{self.owner.lower()}/")
        return project.project[len(self.owner) + 1 :] if is_inside else project.project

    def _refusal(self, project: Project) -> str:
        choices, names = self.choices, (self._short_name(project), project.project)
        if pattern := first_match(choices.exclude, *names):
            return _("It is excluded by %s.") % pattern
        if choices.include and not first_match(choices.include, *names):
            return _("No pattern includes it.")
        if project.archived and not choices.with_archived:
            return _("It is archived.")
        if project.fork and not choices.with_forks:
            return _("It is a fork.")
        return "" if _is_name(project.project) else _("Its path is too long for a name.")

    def _gain(self, repo: Repository, project: Project) -> str:
        """Say what an existing repository would gain, or "" if nothing or an admin removed it."""
        if repo.forge:
            is_new = project.id not in self.known
            return _("Its git source is added.") if is_new and not repo.source else ""
        is_detached = not repo.project and origins.CURSOR in repo.cursors
        if is_detached or origins.effects(repo, self.connection, project.project):
            return ""
        return _("It is linked to this connection.")

    def _named(self, project: Project) -> Entry:
        short, note = self._short_name(project), ""
        name = short if short.casefold() not in self.taken and _is_name(short) else project.project
        if name.casefold() in self.taken:
            said = _(
                "The names %(short)s and %(full)s are taken. Add it by its URL, with another name."
            )
            return Entry(project, Outcome.LEFT_OUT, note=said % {"short": short, "full": name})
        if short.casefold() in self.taken:
            note = _("The name %s belongs to another repository.") % short
        self.taken.add(name.casefold())
        return Entry(project, Outcome.ADD, name, self.choices.restricts(project.private), note)


def _is_name(text: str) -> bool:
    try:
        return checked_name(text) == text
    except UserError:
        return False
