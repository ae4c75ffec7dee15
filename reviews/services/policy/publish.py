"""Publish a policy version to its repository.

`request` queues a publication, and `publish_pending` carries it out, usually in a worker. `push` is
the only function that writes to a git source.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.formats.config import policy_file
from reviews.formats.output.readable import inert
from reviews.formats.targets.registry import checked_targets
from reviews.gateways.git import writing
from reviews.models import Job, PolicyVersion, Publication, Repository, Tuning
from reviews.queries.clones import clone_path, existing_clone
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.experiments import experiments_on
from reviews.queries.policy.versions import find_version, newest
from reviews.services import audit, jobs, outbox
from reviews.services.clones import remote_of, repository_lock
from reviews.services.connections import calling, forge_client
from reviews.services.history.source import fetch_source
from reviews.services.policy.change import PolicyChange, changing, locked_tuning, up_to_date
from reviews.services.policy.drift import measure_drift
from reviews.services.policy.plan import Plan, plan
from reviews.services.policy.readback import BRANCH, read_policy

State = Publication.State

# Publications queued in one transaction. Each takes about ten queries.
_REQUESTS_AT_ONCE = 20


class Wish(NamedTuple):
    """One repository's part of a request to publish. The fields are arguments of `request`."""

    repo: Repository
    targets: Collection[str] | None
    to_default: bool
    shown: str


def check_source(repo: Repository) -> None:
    if not repo.source:
        raise UserError(
            f"{repo.name} has no git source to publish to. An admin can add one in its settings."
        )


def _publishable(repo: Repository) -> PolicyVersion:
    tuning = up_to_date(repo).tuning
    if tuning.problem:
        raise UserError(f"Nothing was pushed. First repair {tuning.problem}")
    if tuning.conflict:
        raise UserError(
            f"Conflict: {', '.join(tuning.conflict['keys'])} was changed both here and in the "
            "repository. Nothing was pushed. Choose a side with `ocr-web policy resolve`."
        )
    if not newest(repo) and (base := newest(None)):
        return PolicyVersion(repo=repo, number=1, text=policy_file.stamped(base.text, 1))
    return find_version(repo)


def _read_back(repo: Repository) -> None:
    read_policy(repo)
    measure_drift(repo)


def preview(
    repo: Repository, targets: Collection[str], to_default: bool, fetch: bool = False
) -> Plan:
    """Plan a publication without pushing it."""
    return planned(repo, targets, to_default, fetch)[1]


def planned(
    repo: Repository, targets: Collection[str], to_default: bool, fetch: bool
) -> tuple[PolicyVersion, Plan]:
    """Plan a publication of the newest version.

    The version is returned with the plan, because a newer one may be saved before the plan is
    pushed.
    """
    check_source(repo)
    if fetch or not existing_clone(repo):
        with repository_lock(repo):
            repo.refresh_from_db()
            fetch_source(repo, silent)
            _read_back(repo)
    version = _publishable(repo)
    return version, plan(repo, clone_path(repo), version, checked_targets(targets), to_default)


def request(
    repo: Repository,
    actor: str,
    targets: Collection[str] | None = None,
    to_default: bool = False,
    shown: str = "",
    is_operator: bool = False,
) -> Publication:
    """Queue a publication, unless the same one is already waiting.

    `targets` are remembered, and None means the same as last time.
    """
    queued: list[Publication] = []
    wish = Wish(repo, targets, to_default, shown)
    changing(repo, lambda change: _ask(change, wish, actor, is_operator, queued))
    return queued[0]


def request_each(wishes: Sequence[Wish], actor: str) -> list[str]:
    """Queue publications with their jobs, in short transactions. Returns why any was refused."""
    refusals, changes, stale = [], [], list[Wish]()
    queued: list[Publication] = []
    for wish in wishes:
        try:
            _ask(change := up_to_date(wish.repo), wish, actor, False, queued)
            changes.append((wish, change))
        except UserError as error:
            refusals.append(str(error))
    for start in range(0, len(changes), _REQUESTS_AT_ONCE):
        with transaction.atomic():
            stale += [w for w, c in changes[start : start + _REQUESTS_AT_ONCE] if not c.write()]
    for wish in stale:
        try:
            queued.append(request(wish.repo, actor, wish.targets, wish.to_default, wish.shown))
        except UserError as error:
            refusals.append(str(error))
    if len(queued) == 1:
        jobs.enqueue(queued[0].repo, Job.Kind.PUBLISH)
    else:
        jobs.enqueue_each((Repository(pk=one.repo_id) for one in queued), Job.Kind.PUBLISH)
    return refusals


def _ask(
    change: PolicyChange, wish: Wish, actor: str, is_operator: bool, queued: list[Publication]
) -> None:
    """Add a publication to the change. It is appended to `queued` once the change is written."""
    check_source(repo := wish.repo)
    tuning = change.tuning
    if wish.to_default and not (tuning.push_to_default or is_operator):
        raise UserError(_("An admin must first allow pushing to this repository's default branch."))
    tuning.targets = tuning.targets if wish.targets is None else checked_targets(wish.targets)
    change.start_from_base(actor)
    version = change.last or find_version(repo)
    asked = {"targets": tuning.targets, "to_default": wish.to_default, "shown": wish.shown}
    change.on_write.append(lambda: queued.append(_queued(repo, version, actor, asked)))


def _queued(
    repo: Repository, version: PolicyVersion, actor: str, wish: dict[str, object]
) -> Publication:
    waiting = repo.publications.filter(state=State.PENDING)
    if same := waiting.filter(version=version, **wish).first():
        return same
    waiting.delete()
    return repo.publications.create(version=version, actor=actor, **wish)


def outcome_of(done: Publication) -> str:
    """What a publication did to the repository, in a sentence."""
    if done.committed:
        said = _("%(version)s was pushed to %(branch)s as %(commit)s.")
    elif done.committed is None:
        said = _("%(version)s is on %(branch)s at %(commit)s.")
    else:
        said = _("Nothing was pushed, because %(branch)s already had %(version)s at %(commit)s.")
    return said % {"version": done.version, "branch": done.branch, "commit": done.commit[:10]}


@transaction.atomic
def allow_default_branch(repo: Repository, allowed: bool, actor: str) -> None:
    Tuning.objects.filter(pk=locked_tuning(repo).pk).update(push_to_default=allowed)
    audit.log(actor, "policy.allow_default", allowed, repo)


def publish_pending(repo: Repository, progress: Progress = silent) -> None:
    """Push the repository's queued publications. Safe to call twice: nothing is committed again."""
    with repository_lock(repo):
        repo.refresh_from_db()
        for publication in repo.publications.filter(state=State.PENDING):
            row = Publication.objects.filter(pk=publication.pk)
            try:
                _publish(repo, publication, progress)
            except UserError as error:
                row.update(state=State.FAILED, error=str(error))
                outbox.alert("publication_failed", repo, str(error), repo)
                raise
            row.update(state=State.PUSHED)


def _publish(repo: Repository, publication: Publication, progress: Progress) -> None:
    version, made = planned(repo, publication.targets, publication.to_default, fetch=True)
    if publication.shown not in ("", made.digest) and made.diffs:
        raise UserError(
            _("The changes are no longer those that you saw. Look again, then publish.")
        )
    progress("Publishing")
    title = f"Update the review policy to version {version.number}"
    effect = backtest(repo, policy_file.parse(version.text).noise_filter, publication.targets)
    # In quotes, a note cannot pass for a trailer.
    note = version.note and f'"{version.note}"'
    parts = title, note, effect.summary(), f"Review-Policy-Version: {version.number}\n"
    commit = push(repo, made, "\n\n".join(filter(None, parts)), publication.actor)
    if made.has_commit:
        audit.log(publication.actor, "policy.publish", f"{version} {made.branch} {commit}", repo)
    row = Publication.objects.filter(pk=publication.pk)
    row.update(version=version, branch=made.branch, commit=commit, notes=made.notes)
    # An attempt that died after its push has recorded that, and its repeat finds nothing to do.
    row.exclude(committed=True).update(committed=made.has_commit)
    _read_back(repo)
    if repo.forge and made.branch == BRANCH:
        link = settings.PUBLIC_URL and settings.PUBLIC_URL + version.get_absolute_url()
        tried = (
            f"Experiment {inert(str(e))}: {settings.LINK_URL}{e.get_absolute_url()}"
            for e in experiments_on(version)[:3]
        )
        body = "\n\n".join(filter(None, [inert(version.note), effect.summary(inert), *tried, link]))
        row.update(url=propose(repo, BRANCH, title, body))


def push(repo: Repository, made: Plan, message: str, actor: str) -> str:
    """Carry out the plan. Returns the commit that holds it, which may have been there already."""
    if not made.has_commit:
        return made.parents[0]
    commit = writing.write_commit(clone_path(repo), made.tree, made.parents, message, actor)
    writing.push(clone_path(repo), remote_of(repo), commit, made.branch)
    return commit


def propose(repo: Repository, branch: str, title: str, body: str) -> str:
    """Open or update the branch's pull request. Returns its URL, or "" if there is no forge."""
    if not repo.forge:
        return ""
    with calling(repo.forge, forge_client) as forge:
        return forge.propose(repo.project, branch, repo.main_branch, title, body)
