"""Fetch a git source and read what is new in it."""

from contextlib import ExitStack
from fnmatch import fnmatchcase

from reviews.domain.errors import UserError
from reviews.domain.progress import Progress
from reviews.gateways.git import clone as git
from reviews.models import Repository
from reviews.queries.clones import clone_path
from reviews.services.changes import followers_alongside
from reviews.services.clones import fetch_lock, remote_of
from reviews.services.cursors import advance
from reviews.services.history.commits import sync_commits
from reviews.services.history.notes import sync_notes

LONG_HISTORY = 15_000


def fetch_source(repo: Repository, progress: Progress) -> None:
    progress("Fetching")
    with fetch_lock(repo):
        default = git.update(clone_path(repo), remote_of(repo))
    advance(repo, source_default=default)


def read_source(repo: Repository, progress: Progress) -> None:
    clone = clone_path(repo)
    branches = {ref.removeprefix(git.HEADS): sha for ref, sha in git.refs(clone, git.HEADS).items()}
    if repo.default_branch and repo.default_branch not in branches:
        raise UserError(f"The source has no branch {repo.default_branch!r}.")
    default = branches.get(repo.main_branch) or git.refs(clone, git.DETACHED).get(git.DETACHED)
    others = (
        sha
        for name, sha in branches.items()
        if any(fnmatchcase(name, pattern) for pattern in repo.branches)
    )
    with ExitStack() as helpers:
        started = False

        def watching(step: str, done: int = 0, total: int = 0) -> None:
            nonlocal started
            if total > LONG_HISTORY and not started:
                started = True
                helpers.enter_context(followers_alongside())
            progress(step, done, total)

        sync_commits(repo, clone, sorted({*others, *filter(None, [default])}), watching)
        advance(repo, default_tip=default)
        sync_notes(repo, clone, progress)
        progress("Indexing")
