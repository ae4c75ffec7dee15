"""Keep the search index level with the database, by following its change sequence."""

import errno
import json
import logging
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from django.conf import settings
from django.db import DatabaseError, connection
from filelock import BaseFileLock, FileLock, Timeout

from knowledge.models import TEAM
from knowledge.queries import index
from knowledge.queries.conversations import PART_OF, part_of
from knowledge.queries.documents import LOADERS, owners
from knowledge.search.engine import Entry
from knowledge.search.filters import tag
from knowledge.search.query import Days, Group, Prefix
from reviews.domain.errors import is_disk_full
from reviews.domain.progress import Progress, silent
from reviews.models import Commit, Finding, PullRequest, Repository, Subject
from reviews.models.bulk import chunks
from reviews.pull_requests.posts import all_posts, numbered
from reviews.queries.changes import changes_between
from reviews.scoping import current

log = logging.getLogger(__name__)

# A search waits for this much indexing. More than that goes on in the background.
SMALL_BACKLOG = 2000


@dataclass
class _Backlog:
    from_scratch: bool = False
    whole: set[int] = field(default_factory=set)
    ids: dict[tuple[int, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    def size(self) -> int:
        rows = sum(model.objects.filter(repo__in=self.whole).count() for model in (Commit, Finding))
        for parts in all_posts(), PullRequest.objects.all():
            rows += parts.filter(repo__in=self.whole).count()
        for (repo_id, subject), ids in self.ids.items():
            # With more requests than that, the backlog is large whatever their posts.
            if subject == Subject.REQUEST and len(ids) <= SMALL_BACKLOG:
                rows += all_posts().filter(numbered([*map(int, ids)]), repo=repo_id).count()
        return rows + sum(map(len, self.ids.values()))


def _lock() -> BaseFileLock:
    return FileLock(settings.HOME / "locks" / "index.lock", is_singleton=True)


def is_current() -> bool:
    return index.indexed_position() == index.database_position()


@current.everything()
def catch_up(progress: Progress = silent) -> None:
    """Index whatever changed since the last call."""
    with _lock():
        target = index.database_position()
        if index.indexed_position() == target:
            return
        try:
            _apply(_backlog(target), target, progress)
        except DatabaseError:
            raise
        except Exception as error:
            if is_disk_full(error):
                raise OSError(errno.ENOSPC, "No space left for the search index") from error
            log.warning("The search index cannot be written (%s); building it again.", error)
            discard()
            _apply(_backlog(target), target, progress)


def is_damaged() -> bool:
    try:
        index.open_index().search(Group(should=(Prefix("a"), Days())), 1)
    except Exception:
        return True
    return False


def discard() -> None:
    with _lock():
        index.position_file().unlink(missing_ok=True)


@current.everything()
def freshen() -> bool:
    """Before a search: whether the index is now current. This never waits long."""
    if is_current():
        return True
    is_small = _backlog(index.database_position()).size() <= SMALL_BACKLOG
    # On a full disk, the index as it stands is better than none.
    with suppress(Timeout, OSError), _lock().acquire(timeout=0.5 if is_small else 0):
        if is_small:
            catch_up()
            return True
        threading.Thread(target=_catch_up_apart, daemon=True).start()
    return False


def _catch_up_apart() -> None:
    try:
        catch_up()
    finally:
        connection.close()


def _backlog(target: index.Position) -> _Backlog:
    at = index.indexed_position()
    # Position 0 is an empty database, whichever it was.
    is_ours = at and at.layout == target.layout and (at.epoch == target.epoch or not at.seq)
    changes = changes_between(at.seq, target.seq) if at and is_ours else None
    if changes is None:
        return _Backlog(True, {TEAM, *Repository.objects.values_list("id", flat=True)})
    backlog = _Backlog()
    for repo_id, subject, ids in changes.values_list("repo_id", "subject", "ids").iterator():
        if subject == Subject.REPOSITORY:
            backlog.whole.add(repo_id)
        else:
            backlog.ids[repo_id, subject].update(ids)
    return backlog


def _apply(backlog: _Backlog, target: index.Position, progress: Progress) -> None:
    """Safe to repeat, so the position is written only after the index."""
    if backlog.from_scratch:
        index.position_file().unlink(missing_ok=True)
        shutil.rmtree(index.index_folder(), ignore_errors=True)
    keys = [
        index.key_of(subject, repo_id, id)
        for (repo_id, subject), ids in backlog.ids.items()
        if repo_id not in backlog.whole
        for id in ids
    ]
    tags = [index.owner_tag(repo_id) for repo_id in backlog.whole]
    # A pull request has a document for each post, and some of those may be gone.
    tags += [
        tag(PART_OF, part_of(repo_id, number))
        for (repo_id, subject), numbers in backlog.ids.items()
        if subject == Subject.REQUEST
        for number in numbers
    ]
    index.open_index().write(keys, tags, _entries(backlog, progress))
    draft = index.position_file().with_suffix(".new")
    draft.write_text(json.dumps(target))
    draft.replace(index.position_file())


def _entries(backlog: _Backlog, progress: Progress) -> Iterator[Entry]:
    done, total = 0, backlog.size()
    changed = backlog.whole | {repo_id for repo_id, _ in backlog.ids}
    for repo in owners(changed).values():
        for subject, load in LOADERS.items():
            ids = sorted(backlog.ids.get((repo.pk, subject), ()))
            for some in [None] if repo.pk in backlog.whole else chunks(ids):
                for document in load({repo.pk: repo}, some):
                    if done % 1000 == 0:
                        progress("Indexing", done, max(done, total))
                    done += 1
                    yield index.entry_of(subject, repo, document)
