"""Track which forge project a repository's threads came from, and warn before it changes."""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.connections import checked_url
from reviews.domain.outcomes.verdicts import Basis
from reviews.models import Connection, Repository
from reviews.services.cursors import advance

CURSOR = "forge_origin"


class Origin(NamedTuple):
    """The host and project that a repository's comments were fetched from."""

    host: str
    """Empty if the connection was removed before origins were recorded."""
    project: str

    def __str__(self) -> str:
        return "/".join(filter(None, self))


def _origin(forge: Connection | None, project: str) -> Origin:
    return Origin(urlsplit(forge.base_url).netloc.lower() if forge else "", project.lower())


def _last_read(repo: Repository) -> Origin:
    stored = repo.cursors.get(CURSOR)
    return Origin(*stored) if stored else _origin(repo.forge, repo.project)


def _start_over(repo: Repository, origin: Origin) -> None:
    kept = {name: value for name, value in repo.cursors.items() if not name.startswith("forge")}
    repo.cursors = kept | ({CURSOR: list(origin)} if origin.project else {})
    repo.save(update_fields=["cursors"])


def leave(repo: Repository) -> None:
    """Reset the position of the forge sync, but remember which project was read."""
    _start_over(repo, _last_read(repo))


def arrive(repo: Repository) -> None:
    """Reset the sync's position if the project or host has changed. Call it before each read."""
    origin = _origin(repo.forge, repo.project)
    if origin != _last_read(repo):
        _start_over(repo, origin)
    elif CURSOR not in repo.cursors:
        advance(repo, **{CURSOR: list(origin)})


def effects(repo: Repository, forge: Connection | None, project: str) -> list[str]:
    """Warnings about what switching to this project would do to the stored threads, if anything."""
    old, new = _last_read(repo), _origin(forge, project)
    is_same = old.project in ("", new.project) and old.host in ("", new.host)
    threads = repo.findings.exclude(source_id="")
    if not forge or is_same or not (count := threads.count()):
        return []
    names = {"old": old, "new": new, "count": count}
    kept = ngettext(
        "%(new)s takes the place of %(old)s. The %(count)d finding from earlier threads stays.",
        "%(new)s takes the place of %(old)s. The %(count)d findings from earlier threads stay.",
        count,
    )
    at_risk = threads.exclude(basis__in=["", Basis.MANUAL]).count()
    retracted = ngettext(
        "Where the new project has a pull request with the same number, the old comments count "
        "as deleted and the verdicts that came from them are retracted. That can affect %d "
        "verdict.",
        "Where the new project has a pull request with the same number, the old comments count "
        "as deleted and the verdicts that came from them are retracted. That can affect %d "
        "verdicts.",
        at_risk,
    )
    advice = _(
        "Verdicts that people set here are kept. If the project was only renamed, nothing is "
        "lost. To keep two projects apart, add the new one as another repository."
    )
    return [kept % names, retracted % at_risk, advice]


def effects_of_moving(forge: Connection, url: str) -> list[str]:
    """Return the warnings to show before a connection's URL is changed."""
    if not forge.pk or not url:
        return []
    moved = Connection(base_url=checked_url(url))
    if _origin(moved, "") == _origin(forge, ""):
        return []
    repos = forge.repositories.all()
    names = ", ".join(repo.name for repo in repos if effects(repo, moved, repo.project))
    said = _(
        "Threads will be read from the new host for: %s. Unless it is the same server at a new "
        "URL, verdicts that came from the old threads can be retracted."
    )
    return [said % names] if names else []
