"""Publish a guide to its repository as a Markdown file, the way that a policy is published."""

import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from knowledge.curating.markdown import as_markdown, is_local
from knowledge.curating.models import GuidePublication
from knowledge.queries.guide.compose import folder_of, guide_for
from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.progress import Progress, silent
from reviews.domain.redaction import redact
from reviews.formats.file_diff import Side, patch
from reviews.formats.output.readable import inert
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.remainder import IsLink
from reviews.gateways.git.writing import FILE_MODE
from reviews.models import Job, Repository
from reviews.queries.clones import clone_path, existing_clone, tracked_files
from reviews.services import audit, jobs
from reviews.services.clones import repository_lock
from reviews.services.history.source import fetch_source
from reviews.services.locks import lock_rows
from reviews.services.policy import publish
from reviews.services.policy.plan import Plan, differs_on_branch, plan_files

State = GuidePublication.State
BRANCH, FILE = "ocr-web/guide", "REVIEW_GUIDE.md"
MAX_PATH_CHARS = 300
_HEAD = "<!-- ocr-web guide: generated. Edit it in ocr-web, and publish again. Checksum: {} -->\n\n"
_OUR_HEAD = re.compile(r"<!-- ocr-web guide\b[^\n]{0,200} (\w+) -->\n\n")


class Found(StrEnum):
    """What the repository has at the guide's path: nothing, our file, an edited one or another."""

    NOTHING = "nothing"
    OURS = "ours"
    EDITED = "edited"
    FOREIGN = "foreign"


@dataclass(frozen=True)
class Preview:
    """What publishing a guide would write, and what it would replace."""

    repo: Repository
    folder: str
    path: str
    text: str
    present: str
    """The file as it is, with people's edits on our branch."""
    plan: Plan

    @property
    def branch(self) -> str:
        return branch_for(self.folder)

    @property
    def diff(self) -> str:
        """The patch against the default branch. Secrets are removed from text that people wrote."""
        diff = self.plan.diffs.get(self.path, "")
        return redact(diff) if self.warning else diff

    @property
    def loss(self) -> str:
        """The patch from the present file to ours. It shows edits made only on our branch too."""
        return patch(self.path, Side(redact(self.present), FILE_MODE), Side(self.text, FILE_MODE))

    @property
    def found(self) -> Found:
        if not (head := _OUR_HEAD.match(self.present)):
            return Found.FOREIGN if self.present.strip() else Found.NOTHING
        is_intact = head[1] == _checksum(self.present[head.end() :])
        return Found.OURS if is_intact else Found.EDITED

    @property
    def warning(self) -> str:
        """A sentence that says whose text would be lost. If there is one, `overwrite` is needed."""
        said = {
            Found.FOREIGN: _("%s exists, and ocr-web did not write it. Publishing replaces it."),
            Found.EDITED: _(
                "Someone edited %s in the repository. Publishing replaces their edits."
            ),
        }
        return said[self.found] % self.path if self.found in said else ""

    @property
    def digest(self) -> str:
        """A hash of all that the maintainer agrees to, to detect a change after the preview."""
        return digest(self.path, self.text, self.present if self.warning else "")

    @property
    def notes(self) -> list[str]:
        notes = []
        if not self.repo.forge:
            notes.append(
                _("This repository has no forge, so it gets a branch and no pull request.")
            )
        if is_local(settings.PUBLIC_URL):
            notes.append(
                _("To link the file to ocr-web, set OCR_WEB_PUBLIC_URL to a public address.")
            )
        if not self.diff and differs_on_branch(self.repo, self.branch, self.path):
            said = _(
                "%s still has another version of the guide. Close its pull request, or delete it."
            )
            notes.append(said % self.branch)
        return notes


def _checksum(body: str) -> str:
    return digest(body.strip())[:12]


def branch_for(folder: str) -> str:
    """Name the branch for a folder's guide. Each has its own, so that it can be merged alone."""
    slug = re.sub(r"[^A-Za-z0-9]+", "-", folder)[:60].strip("-")
    return "-".join(filter(None, [BRANCH, slug, folder and digest(folder)[:6]]))


def latest(repo: Repository, folder: str) -> GuidePublication | None:
    waiting = Job.objects.filter(repo=OuterRef("repo"), kind=Job.Kind.GUIDE, finished_at=None)
    rows = GuidePublication.objects.filter(repo=repo, folder=folder_of(folder))
    last = rows.annotate(has_job=Exists(waiting)).first()
    if last and last.state == State.PENDING and not last.has_job:
        last.state, last.error = State.FAILED, _("Publishing was interrupted.")
    return last


def path_for(repo: Repository, folder: str, typed: str = "") -> str:
    """Choose the file's path: the typed path, else the last one used, else the default."""
    if not typed.strip():
        if earlier := GuidePublication.objects.filter(repo=repo, folder=folder).first():
            return earlier.path
        is_file = folder in tracked_files(repo)
        return f"{folder}.{FILE}" if is_file else posixpath.join(folder, FILE)
    return folder_of(typed)


def _check_path(path: str) -> None:
    steps = {step.rstrip(". ").casefold() for step in path.split("/")}
    is_plain = path.isprintable() and not steps & {"", ".git", "git~1"}
    if not is_plain or len(path) > MAX_PATH_CHARS or not path.lower().endswith(".md"):
        raise UserError(_("Give a path inside the repository that ends in .md, such as %s.") % FILE)


def preview(repo: Repository, folder: str, path: str = "", fetch: bool = False) -> Preview:
    publish.check_source(repo)
    if fetch or not existing_clone(repo):
        with repository_lock(repo):
            repo.refresh_from_db()
            fetch_source(repo, silent)
    guide = guide_for(repo, folder)
    if not guide.sections:
        raise UserError(_("This guide is empty, so there is nothing to publish."))
    folder = guide.area.folder
    _check_path(path := path_for(repo, folder, path))
    others = GuidePublication.objects.filter(repo=repo, path=path).exclude(state=State.FAILED)
    for other in others.exclude(folder=folder).values_list("folder", flat=True).distinct():
        if path_for(repo, other) == path:
            said = _("%(path)s holds the guide to %(folder)s. Choose another path.")
            raise UserError(said % {"path": path, "folder": other or repo.name})
    body = as_markdown(guide, settings.PUBLIC_URL, path)
    return _planned(repo, folder, path, _HEAD.format(_checksum(body)) + body)


def _planned(repo: Repository, folder: str, path: str, text: str) -> Preview:
    present = ""

    def write(files: Workspace) -> None:
        nonlocal present
        if any(other.startswith(f"{path}/") for other in files.paths):
            raise UserError(_("%s is not a plain file. Choose another path.") % path)
        try:
            present = files.text(path)
        except IsLink:
            raise UserError(_("%s is not a plain file. Choose another path.") % path) from None
        files.write(path, text)

    made = plan_files(repo, clone_path(repo), branch_for(folder), write)
    return Preview(repo, folder, path, text, present, made)


def _wish(seen: Preview, actor: str, overwrite: bool) -> GuidePublication:
    """Make an unsaved publication from a preview, unless it would overwrite without consent."""
    if seen.warning and not overwrite:
        said = _("Nothing was pushed. Choose another path, or agree to overwrite the file.")
        raise UserError(f"{seen.warning} {said}")
    file = {"path": seen.path, "text": seen.text, "replaces": seen.warning and seen.digest}
    return GuidePublication(repo=seen.repo, folder=seen.folder, actor=actor, **file)


@transaction.atomic
def request(
    seen: Preview, actor: str, shown: str = "", overwrite: bool = False
) -> GuidePublication:
    """Queue a publication, replacing any unfinished one for the same folder.

    `shown` is the digest of the preview that the maintainer saw. A stale digest is refused.
    """
    if shown not in ("", seen.digest):
        raise UserError(
            _("The changes are no longer those that you saw. Look again, then publish.")
        )
    wish = _wish(seen, actor, overwrite)
    lock_rows(seen.repo)
    _drop_unfinished(seen)
    wish.save()
    jobs.enqueue(seen.repo, Job.Kind.GUIDE)
    return wish


def _drop_unfinished(seen: Preview) -> None:
    earlier = GuidePublication.objects.filter(repo=seen.repo, folder=seen.folder)
    earlier.exclude(state=State.DONE).delete()


def publish_now(seen: Preview, actor: str, overwrite: bool = False) -> GuidePublication:
    """Publish at once, without a worker. This is for the command."""
    wish = _wish(seen, actor, overwrite)
    with repository_lock(seen.repo):
        _drop_unfinished(seen)
        try:
            _attempt(wish, silent)
        finally:
            if wish.state != State.PENDING:
                wish.save()
    return wish


def publish_pending(repo: Repository, progress: Progress = silent) -> None:
    """Push a repository's queued guides. Safe to repeat, and one failure does not stop the rest."""
    failure = None
    with repository_lock(repo):
        waiting = GuidePublication.objects.filter(repo=repo, state=State.PENDING)
        while wish := waiting.last():
            try:
                _attempt(wish, progress)
            except UserError as error:
                failure = error
            outcome = "state", "error", "branch", "commit", "committed", "url"
            waiting.filter(pk=wish.pk).update(**{name: getattr(wish, name) for name in outcome})
    if failure:
        raise failure


def _attempt(wish: GuidePublication, progress: Progress) -> None:
    try:
        _publish(wish, progress)
    except UserError as error:
        wish.state, wish.error = State.FAILED, str(error)
        raise
    wish.state = State.DONE


def _publish(wish: GuidePublication, progress: Progress) -> None:
    (repo := wish.repo).refresh_from_db()
    publish.check_source(repo)
    fetch_source(repo, progress)
    now = _planned(repo, wish.folder, wish.path, wish.text)
    if now.warning and now.digest != wish.replaces:
        said = _(
            "That happened after the preview, so nothing was pushed. Look again, then publish."
        )
        raise UserError(f"{now.warning} {said}")
    if not now.diff:
        return
    progress("Publishing")
    title = f"{'Update' if now.present else 'Add'} the review guide"
    title += f" to {' '.join(wish.folder.split())}" if wish.folder else ""
    about = "ocr-web writes this guide from the team's own rules and its past reviews."
    wish.commit = publish.push(repo, now.plan, f"{title}\n\n{about}\n", wish.actor)
    wish.branch, wish.committed = now.plan.branch, now.plan.has_commit
    if wish.committed:
        audit.log(wish.actor, "guide.publish", f"{wish.path} {wish.branch} {wish.commit}", repo)
    advice = "To change an entry, edit it in ocr-web and publish again. That updates this request."
    body = "\n\n".join(filter(None, [about, inert(now.warning), advice]))
    wish.url = publish.propose(repo, wish.branch, title, body)


def outcome_of(done: GuidePublication) -> str:
    """What a publication did, or why it failed, in sentences."""
    names = {"path": done.path, "branch": done.branch, "commit": done.commit[:10]}
    if done.state == State.PENDING:
        return _("%(path)s is being published.") % names
    if done.state == State.FAILED:
        pushed = _("%(path)s is on %(branch)s, but its pull request failed.") % names
        return f"{pushed} {done.error}" if done.branch else done.error
    if not done.branch:
        return _("Nothing was pushed, because the default branch has this guide already.")
    if done.committed:
        said = _("%(path)s was pushed to %(branch)s as %(commit)s.") % names
    else:
        said = _("Nothing was pushed, because %(branch)s has this guide already.") % names
    if done.url:
        return said
    return said + " " + _("No forge is connected, so merge that branch yourself.")
