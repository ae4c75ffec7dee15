"""Register, configure and remove repositories."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext as _
from pathspec import GitIgnoreSpec

from reviews.domain.errors import UserError
from reviews.domain.sources import Source, checked_name, default_name, parse_source
from reviews.gateways.git.clone import is_repository
from reviews.gateways.vault import seal
from reviews.models import Repository
from reviews.services import audit, removal


def ensure_repository(name: str) -> Repository:
    """The repository of that name, created with no git source if it is new."""
    name = checked_name(name)
    if not Repository.objects.filter(name=name).exists():
        _refuse_a_restricted_twin(name)
    repo = Repository.objects.get_or_create(name=name)[0]
    removal.refuse_if_removing(repo)
    return repo


def _refuse_a_restricted_twin(name: str) -> None:
    """Refuse a name that differs only in case from a restricted repository's.

    The new repository would be open, and would receive data that was meant for the restricted one.
    """
    for known in Repository.objects.filter(is_restricted=True).values_list("name", flat=True):
        if known != name and known.casefold() == name.casefold():
            said = _(
                "%(name)s differs only in letter case from %(known)s, which is restricted. "
                "Use that spelling, or choose another name."
            )
            raise UserError(said % {"name": name, "known": known})


@transaction.atomic
def register(
    source: str,
    name: str = "",
    token: str = "",
    *,
    branches: Sequence[str] = (),
    globs: Sequence[str] = (),
    actor: str = audit.OPERATOR,
) -> Repository:
    """Add a repository for a git source. Safe to call twice.

    If a repository of that name has only uploads, it gets this source.
    """
    found = _checked_source(source)
    repo = None if name else Repository.objects.filter(source=found.location).first()
    repo = repo or ensure_repository(name or default_name(found.location))
    removal.refuse_if_removing(repo)
    if repo.source and repo.source != found.location:
        raise UserError(f"The name {repo.name!r} belongs to {repo.source}. Choose another name.")
    if not repo.source:
        audit.log(actor, "source.add", found.location, repo)
    repo.source = found.location
    if secret := token.strip() or found.token:
        repo.sealed_token = seal(secret)
    repo.branches = list(dict.fromkeys([*repo.branches, *branches]))
    repo.globs = _checked_globs(list(dict.fromkeys([*repo.globs, *globs])))
    repo.save(update_fields=["source", "sealed_token", "branches", "globs"])
    return repo


def configure(
    repo: Repository,
    *,
    source: str,
    token: str | None,
    default_branch: str,
    branches: list[str],
    globs: list[str],
    sync_minutes: int,
    actor: str = audit.OPERATOR,
) -> None:
    """Save a repository's settings.

    A token of None keeps the stored one, unless the host changes.
    """
    _checked_globs(globs)
    found = source_of(source)
    if found.token or token is not None:
        repo.sealed_token = seal((token or found.token).strip())
    elif not is_same_host(repo, found):
        repo.sealed_token = ""
    moved = f"{repo.source} → " if repo.source not in ("", found.location) else ""
    repo.source, repo.default_branch = found.location, default_branch.strip()
    repo.branches, repo.globs, repo.sync_minutes = branches, globs, sync_minutes
    repo.save(
        update_fields=[
            "source",
            "sealed_token",
            "default_branch",
            "branches",
            "globs",
            "sync_minutes",
        ]
    )
    audit.log(actor, "source.configure", moved + found.location, repo)


@transaction.atomic
def set_restricted(
    repos: Iterable[Repository], is_restricted: bool, actor: str = audit.OPERATOR
) -> list[Repository]:
    """Restrict or open these repositories. Returns those that changed."""
    chosen = Repository.objects.filter(pk__in=[repo.pk for repo in repos])
    changed = list(chosen.exclude(is_restricted=is_restricted).select_for_update(no_key=True))
    chosen.update(is_restricted=is_restricted)
    for repo in changed:
        action = "source.restrict" if is_restricted else "source.open"
        audit.log(actor, action, repo.name, repo)
    return changed


def source_of(text: str) -> Source:
    """Parse and check the source in a repository's settings. It may be left empty."""
    return _checked_source(text) if text.strip() else Source("", is_local=True)


def is_same_host(repo: Repository, source: Source) -> bool:
    new, old = urlsplit(source.location), urlsplit(repo.source)
    return (new.scheme, new.netloc) == (old.scheme, old.netloc)


def remove(repo: Repository, actor: str = audit.OPERATOR) -> None:
    """Delete the repository's data everywhere. Its source is left alone."""
    removal.begin(repo, actor)
    removal.finish(repo)


def _checked_globs(globs: list[str]) -> list[str]:
    try:
        GitIgnoreSpec.from_lines(globs)
    except (ValueError, re.error) as error:
        raise UserError(f"A file pattern cannot be read: {error}") from error
    return globs


def _checked_source(text: str) -> Source:
    source = parse_source(text)
    if not source.is_local:
        return source
    try:
        path = Path(source.location).expanduser().resolve(strict=True)
    except (OSError, RuntimeError) as error:
        raise UserError(_("There is no folder at %s.") % source.location) from error
    if not is_repository(path):
        root = next(filter(is_repository, path.parents), None)
        hint = " " + _("Did you mean %s?") % root if root else ""
        raise UserError(_("%s is not a git repository.") % path + hint)
    return replace(source, location=str(path))
