"""Work out which documents have changed since the search index or the vectors were last updated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from knowledge.models import TEAM
from knowledge.queries.conversations import part_of
from knowledge.queries.documents import LOADERS, Document, owners
from knowledge.queries.index import Position, key_of
from reviews.domain.progress import Progress
from reviews.models import Commit, Finding, PullRequest, Repository, Subject
from reviews.models.bulk import chunks
from reviews.pull_requests.posts import all_posts, numbered
from reviews.queries.changes import changes_between

# A search waits for this much indexing. More than that goes on in the background.
SMALL_BACKLOG = 2000


@dataclass
class Backlog:
    """The documents that must be read again to catch up with the database."""

    from_scratch: bool = False
    whole: set[int] = field(default_factory=set)
    """The repositories all of whose documents are replaced."""
    ids: dict[tuple[int, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    def size(self) -> int:
        """Estimate how many documents must be read."""
        rows = sum(model.objects.filter(repo__in=self.whole).count() for model in (Commit, Finding))
        for parts in all_posts(), PullRequest.objects.all():
            rows += parts.filter(repo__in=self.whole).count()
        for (repo_id, subject), ids in self.ids.items():
            # With more pull requests than that, the backlog is large whatever their posts.
            if subject == Subject.REQUEST and len(ids) <= SMALL_BACKLOG:
                rows += all_posts().filter(numbered([*map(int, ids)]), repo=repo_id).count()
        return rows + sum(map(len, self.ids.values()))

    def keys(self) -> list[str]:
        """List the keys of changed or deleted documents, outside the `whole` repositories."""
        return [
            key_of(subject, repo_id, id)
            for (repo_id, subject), ids in self.ids.items()
            if repo_id not in self.whole
            for id in ids
        ]

    def requests(self) -> list[str]:
        """List the changed pull requests.

        Each is replaced whole, since some of its posts may have been deleted.
        """
        return [
            part_of(repo_id, number)
            for (repo_id, subject), numbers in self.ids.items()
            if subject == Subject.REQUEST
            for number in numbers
        ]

    def documents(
        self, step: str, progress: Progress
    ) -> Iterator[tuple[str, Repository, Document]]:
        """Load the current documents, each as (subject, repository, document)."""
        done, total = 0, self.size()
        for repo in owners(self.whole | {repo_id for repo_id, _ in self.ids}).values():
            for subject, load in LOADERS.items():
                ids = sorted(self.ids.get((repo.pk, subject), ()))
                for some in [None] if repo.pk in self.whole else chunks(ids):
                    for document in load({repo.pk: repo}, some):
                        if done % 1000 == 0:
                            progress(step, done, max(done, total))
                        done += 1
                        yield subject, repo, document


def backlog_between(at: Position | None, target: Position) -> Backlog:
    """Find what changed between two positions. If that cannot be known, everything is listed."""
    # Position 0 is an empty database, whichever it was.
    is_ours = at and at.layout == target.layout and (at.epoch == target.epoch or not at.seq)
    changes = changes_between(at.seq, target.seq) if at and is_ours else None
    if changes is None:
        return Backlog(True, {TEAM, *Repository.objects.values_list("id", flat=True)})
    backlog = Backlog()
    for repo_id, subject, ids in changes.values_list("repo_id", "subject", "ids").iterator():
        if subject == Subject.REPOSITORY:
            backlog.whole.add(repo_id)
        else:
            backlog.ids[repo_id, subject].update(ids)
    return backlog
