"""Lock, authenticate and clean up the git clones in this machine's data folder."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django.conf import settings

from reviews.domain.progress import Progress, silent
from reviews.gateways.git.process import Remote
from reviews.gateways.vault import unseal
from reviews.gateways.waiting import waiting
from reviews.models import Repository
from reviews.scoping import current
from reviews.services.lanes.holding import one_of
from reviews.services.locks import exclusively


def remote_of(repo: Repository) -> Remote:
    """How to reach the repository's git source. Its own token wins over its connection's."""
    # Even a search loads this module, for `sweep`, and it has no use for an HTTP client.
    from reviews.services.forge.git_access import git_login

    if not repo.sealed_token and (login := git_login(repo)):
        return Remote(repo.source, login, is_borrowed=True)
    return Remote(repo.source, unseal(repo.sealed_token))


@contextmanager
def repository_lock(repo: Repository) -> Iterator[None]:
    """Lock a repository for a sync or a write to its clone. Reading a clone needs no lock."""
    with ExitStack() as held:
        with waiting():
            held.enter_context(exclusively(repo.pk))
        yield


def fetch_lock(repo: Repository) -> AbstractContextManager[None]:
    """Lock the creation of a clone. The bot takes only this lock, so it never waits for a sync."""
    return one_of(f"fetch {repo.pk}")


@current.everything()
def sweep(progress: Progress = silent) -> None:
    """Delete the clones of repositories that were removed, perhaps on another machine."""
    # Listed first, so that a clone made meanwhile is never taken for an orphan.
    clones = [path for path in (settings.HOME / "clones").glob("*.*") if path.stem.isdecimal()]
    kept = set(Repository.objects.values_list("pk", flat=True)) if clones else set()
    for clone in clones:
        if int(clone.stem) not in kept:
            shutil.rmtree(clone, ignore_errors=True)
