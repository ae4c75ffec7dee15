"""Find Jira keys in a repository's new history, and queue the resulting updates to Jira."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from reviews.domain.progress import Progress
from reviews.gateways.git import clone as git
from reviews.models import ChangeCounter, Mention, Repository, Subject
from reviews.models.bulk import chunks, insert
from reviews.queries.changes import changes_between
from reviews.queries.clones import existing_clone
from reviews.queries.links.tickets import Projects, creations, keys_about, mentioned
from reviews.queries.threads import discussions_of
from reviews.services.batches import delete_in_batches, in_batches
from reviews.services.cursors import advance
from reviews.services.links import tickets

Place = Mention.Place
# Connecting Jira must not write to years of old tickets at once.
MAX_TICKETS_TOLD = 200
# A `_Texts`, or a plain tuple of the same three values.
Written = tuple[object, datetime | None, Sequence[str]]


class _Texts(NamedTuple):
    """The texts of one commit, pull request, finding or branch, to be searched for keys."""

    ref: object
    """What identifies it. `Mention.Place` says what that is for each kind."""
    at: datetime | None
    texts: Sequence[str]


class _ToScan(NamedTuple):
    shas: list[str]
    finding_ids: list[str]


def note_mentions(repo: Repository, progress: Progress) -> None:
    """Update a repository's ticket mentions during a sync, reading only what has changed."""
    projects = Projects()
    setup = [projects.keys.projects, sorted(projects.writable())]
    before = repo.cursors.get("tickets", {})
    if not projects.keys.projects:
        if before:
            advance(repo, tickets={})
        return delete_in_batches(repo.mentions.all())
    progress("Finding tickets")
    counter = ChangeCounter.objects.filter(pk=1).first() or ChangeCounter()
    changed = _changed(repo, before["seq"], counter.value) if before.get("setup") == setup else None
    if changed is None:
        delete_in_batches(repo.mentions.all())
        shas = repo.commits.values_list("sha", flat=True)
        changed = _ToScan(list(shas), list(repo.findings.values_list("id", flat=True)))
    scan = _Scan(repo, projects)
    scan.requests_and_branches()
    scan.created_tickets()
    for some in chunks(changed.shas):
        scan.commits(some)
    for some in chunks(changed.finding_ids):
        scan.findings(some)
    newest = (row["key"] for row in mentioned(repo.name).iterator() if row["key"] in scan.touched)
    for key in next(chunks(newest, MAX_TICKETS_TOLD), []) if scan.touched else []:
        tickets.keep_linked(key, projects)
    return advance(repo, tickets={"setup": setup, "seq": counter.value})


def _changed(repo: Repository, since: int, until: int) -> _ToScan | None:
    """The SHAs and finding ids that changed. None when all must be read again."""
    if (changes := changes_between(since, until)) is None:
        return None
    own = list(changes.filter(repo_id=repo.pk).values_list("subject", "ids"))
    if any(subject == Subject.REPOSITORY for subject, _ in own):
        return None

    def ids_of(*subjects: str) -> list[str]:
        return sorted({id for subject, listed in own if subject in subjects for id in listed})

    return _ToScan(ids_of(Subject.COMMIT, Subject.NOTE), ids_of(Subject.FINDING))


class _Scan:
    """One pass over a repository's texts.

    `touched` collects the tickets whose links may be stale.
    """

    def __init__(self, repo: Repository, projects: Projects) -> None:
        self.repo, self.projects = repo, projects
        self.touched: set[str] = set()

    def commits(self, shas: list[str]) -> None:
        rows = list(self.repo.commits.filter(sha__in=shas).defer("files", "trailers"))
        written = [_Texts(c.sha, c.committed_at, (c.subject, c.body)) for c in rows]
        self.touched |= self._replace(Place.COMMIT, written, shas)
        for commit in rows:
            if commit.review_status == "approved":
                tickets.move_approved(commit, self.projects)

    def findings(self, ids: list[str]) -> None:
        rows = list(self.repo.findings.filter(id__in=ids).defer("code", "details"))
        threads = discussions_of(rows)
        replies = {id: [reply.body for reply in thread.replies] for id, thread in threads.items()}
        written = [
            _Texts(f.id, f.first_seen, (f.message, f.branch, *replies.get(f.id, ()))) for f in rows
        ]
        self._replace(Place.FINDING, written, ids)
        self.touched |= keys_about(self.repo.pk, rows)

    def requests_and_branches(self) -> None:
        """Read all of both: branches are not in the change sequence, and pull requests are few."""
        columns = "number", "updated_at", "title", "description", "branch"
        rows = self.repo.requests.values_list(*columns).iterator()
        self._replace(Place.REQUEST, (_Texts(number, at, texts) for number, at, *texts in rows))
        refs = git.refs(clone, git.HEADS) if (clone := existing_clone(self.repo)) else {}
        names = (ref.removeprefix(git.HEADS)[:255] for ref in refs)
        self._replace(Place.BRANCH, (_Texts(name, None, [name]) for name in names))

    def created_tickets(self) -> None:
        """Record created tickets as mentions. This runs each time, since a merge changes an ID."""
        rows = creations().filter(finding__repo=self.repo)
        created = rows.values_list("finding", "due_at", "result").iterator()
        self._replace(Place.CREATED, (_Texts(id, at, [key]) for id, at, key in created))

    def _replace(
        self, place: str, written: Iterable[Written], refs: list[str] | None = None
    ) -> set[str]:
        """Replace the stored mentions in these places with those written. Return their keys."""
        stored = self.repo.mentions.filter(place=place)
        stored = stored if refs is None else stored.filter(ref__in=refs)
        old = {(ref, key): pk for pk, ref, key in stored.values_list("pk", "ref", "key")}
        new = {
            (str(ref), key): at
            for ref, at, texts in written
            for key in self.projects.keys.within(*texts)
        }
        for gone in chunks(old[pair] for pair in old.keys() - new.keys()):
            Mention.objects.filter(pk__in=gone).delete()
        common = {"repo_id": self.repo.pk, "place": place}
        added = new.keys() - old.keys()
        rows = (common | {"ref": ref, "key": key, "at": new[ref, key]} for ref, key in added)
        in_batches(rows, partial(insert, Mention))
        self.touched |= {key for _, key in new.keys() ^ old.keys()}
        return {key for _, key in new}
