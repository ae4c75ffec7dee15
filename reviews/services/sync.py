"""Sync a repository: run, in order, the steps that bring it up to date with git and its forge."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress

from django.db import transaction
from django.utils import timezone
from filelock import Timeout

from reviews.adoption.recording import record_config_changes
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.gateways.git.clone import repair
from reviews.gateways.waiting import waiting
from reviews.models import Artifact, Repository, Subject
from reviews.moderation.costs import alert_of_flags
from reviews.moderation.queueing import queue_pass
from reviews.queries.clones import clone_path, existing_clone
from reviews.reviewers.changes import apply_reviewers
from reviews.services import outbox, removal
from reviews.services.changes import announce
from reviews.services.clones import repository_lock
from reviews.services.collect.amend.carrying import finish_amendments
from reviews.services.collect.identify import revisit
from reviews.services.collect.ingest import ingest_pending
from reviews.services.collect.plans.staging import discard_staged
from reviews.services.collect.postings.upkeep import (
    find_paths,
    read_stored_replies,
    read_stored_threads,
)
from reviews.services.collect.twins import pin_occurrences, unpin_occurrences
from reviews.services.cursors import advance, forget
from reviews.services.forge.archives import sync_archives
from reviews.services.forge.threads import refresh_request, sync_threads
from reviews.services.history.future_dates import mend_future_dates
from reviews.services.history.source import fetch_source, read_source
from reviews.services.jobs import REBUILDING, REREADING
from reviews.services.links.mentions import note_mentions
from reviews.services.locks import findings_lock, import_lock
from reviews.services.policy.drift import measure_drift
from reviews.services.policy.readback import attribute_versions, read_policy
from reviews.services.verdicts.code import weigh_code
from reviews.services.verdicts.judge import ask_judge
from reviews.services.verdicts.trailers import read_verdict_trailers

Step = Callable[[Repository, Progress], None]


def _fetch(repo: Repository, progress: Progress) -> None:
    if repo.source:
        fetch_source(repo, progress)


def _read(repo: Repository, progress: Progress) -> None:
    if existing_clone(repo):
        read_source(repo, progress)


LOCAL_STEPS: tuple[Step, ...] = (
    finish_amendments,
    mend_future_dates,
    revisit,
    ingest_pending,
    *(read_stored_threads, read_stored_replies, apply_reviewers, find_paths),
    read_verdict_trailers,
    ask_judge,
    note_mentions,
)
SYNC_STEPS: tuple[Step, ...] = (
    *(_fetch, mend_future_dates, _read, sync_archives, revisit, ingest_pending),
    *(read_stored_threads, read_stored_replies, apply_reviewers, sync_threads, find_paths),
    *(weigh_code, record_config_changes, read_policy, measure_drift, attribute_versions),
    *(read_verdict_trailers, ask_judge, note_mentions, alert_of_flags),
)
# The parts of a sync that a webhook can ask for.
AFTER_THREADS: tuple[Step, ...] = (find_paths, ask_judge, note_mentions)
CODE_STEPS = tuple(step for step in SYNC_STEPS if step not in (sync_archives, sync_threads))
ARTIFACT_STEPS: tuple[Step, ...] = (sync_archives, *LOCAL_STEPS)


def sync_repository(repo: Repository, progress: Progress = silent) -> None:
    """Run a full sync.

    A step that fails does not stop the others. Its error is recorded, and raised at the end.
    """
    with repository_lock(repo), ExitStack() as rebuilding:
        repo.refresh_from_db()
        removal.refuse_if_removing(repo)
        repo.last_attempt_at = timezone.now()
        repo.save(update_fields=["last_attempt_at"])
        # First, so that a remote that hangs does not hold them up.
        refused = _run((finish_amendments,), repo, progress)
        if is_rebuild := REBUILDING in repo.cursors:
            rebuilding.enter_context(_working_on_findings(repo))
            with import_lock(repo):
                _clear_derived(repo, progress)
        errors = _run(SYNC_STEPS, repo, progress)
        if repair(clone_path(repo), " ".join(errors)):
            errors = _run(SYNC_STEPS, repo, progress)
        if is_rebuild:
            unpin_occurrences(repo)
        repo.last_error = " ".join([*refused, *errors])
        if not repo.last_error:
            repo.last_synced_at = timezone.now()
        repo.save(update_fields=["last_error", "last_synced_at"])
        queue_pass(repo)
    if repo.last_error:
        outbox.alert("sync_failed", repo, repo.last_error, repo)
        raise UserError(repo.last_error)


def sync_part(repo: Repository, steps: tuple[Step, ...], progress: Progress = silent) -> None:
    """Run only these steps. The repository does not count as synced afterwards."""
    with repository_lock(repo):
        repo.refresh_from_db()
        removal.refuse_if_removing(repo)
        if REBUILDING in repo.cursors:
            sync_repository(repo, progress)
        errors = _run(steps, repo, progress)
        queue_pass(repo)
        if errors:
            raise UserError(" ".join(errors))


def sync_request(repo: Repository, number: int, progress: Progress = silent) -> None:
    """Sync one pull request: its comments, and its code too once it is merged."""

    def read_request(repo: Repository, progress: Progress) -> None:
        progress("Reading threads")
        refresh_request(repo, number)

    def is_merged() -> bool:
        return repo.requests.filter(number=number, state="merged").exists()

    def judge_unless_merged(repo: Repository, progress: Progress) -> None:
        """Run the judge, unless the pull request is merged and must wait for `CODE_STEPS`."""
        if not is_merged():
            ask_judge(repo, progress)

    steps = (judge_unless_merged if step is ask_judge else step for step in AFTER_THREADS)
    sync_part(repo, (read_request, *steps), progress)
    if is_merged():
        sync_part(repo, CODE_STEPS, progress)


def process_imports(repo: Repository, progress: Progress = silent) -> None:
    """Finish the work that uploads left, without calling the source."""
    with repository_lock(repo):
        repo.refresh_from_db()
        if REBUILDING in repo.cursors:
            sync_repository(repo, progress)
        elif errors := _run(LOCAL_STEPS, repo, progress):
            raise UserError(" ".join(errors))
        if repo.last_error and not repo.is_connected:
            Repository.objects.filter(pk=repo.pk).update(last_error="")


def read_uploads(repo: Repository, progress: Progress = silent) -> None:
    """Process pending uploads and amendments, as far as no other job has to finish first."""
    ingest_pending(repo, progress)
    if repo.amendments.exists():
        with suppress(Timeout), findings_lock(repo, may_wait=False):
            repo.refresh_from_db(fields=["cursors"])
            finish_amendments(repo, progress)
        ingest_pending(repo, progress)


@contextmanager
def _working_on_findings(repo: Repository) -> Iterator[None]:
    with ExitStack() as held:
        with waiting():
            held.enter_context(findings_lock(repo))
        if stored := Repository.objects.filter(pk=repo.pk).values("cursors").first():
            repo.cursors = stored["cursors"]
        yield


def _run(steps: tuple[Step, ...], repo: Repository, progress: Progress) -> list[str]:
    errors = []
    for step in steps:
        try:
            with nullcontext() if step is _fetch else _working_on_findings(repo):
                step(repo, progress)
        except UserError as error:
            errors.append(str(error))
        finally:
            # A removal does not wait for a sync, so the sync stops, whatever error it has met.
            if removal.has_begun(repo.pk):
                raise UserError("The repository was removed.")
    return list(dict.fromkeys(errors))


def rebuild_repository(repo: Repository, progress: Progress = silent) -> None:
    """Derive everything again from git and the stored files. Ids and evidence stay."""
    with repository_lock(repo):
        repo.refresh_from_db()
        # Without git, commits could be dropped but not read again.
        if repo.source and not existing_clone(repo):
            fetch_source(repo, progress)
        advance(repo, **{REBUILDING: True})
        sync_repository(repo, progress)


def _clear_derived(repo: Repository, progress: Progress) -> None:
    """Delete what a rebuild will derive again. If it is killed, the next sync starts it again."""
    discard_staged(repo)
    pin_occurrences(repo)
    history = repo.commits, repo.notes, repo.renames, repo.comments, repo.config_changes
    for rows in *removal.parts_of_runs(repo), *(table.all() for table in history):
        removal.delete_rows(repo, rows, progress)
    removal.delete_rows(repo, repo.artifacts.filter(state=Artifact.State.FAILED, compressed=b""))
    # Last, so that a file that was uploaded and read meanwhile is read again too.
    for files in removal.files_by_size(repo.artifacts.exclude(compressed=b"")):
        files.update(state=Artifact.State.PENDING, problems=[])
    with transaction.atomic():
        forget(repo, *(name for name in repo.cursors if not name.startswith(("source", "forge"))))
        advance(repo, **{REREADING: True})
        announce(repo.pk, Subject.REPOSITORY)
