"""Read the policy file from git during a sync, to see what is live and to import people's edits."""

from functools import partial
from pathlib import Path

from django.db.models import Q

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.policy.schema import PATH
from reviews.domain.progress import Progress, silent
from reviews.formats.config import policy_file, yaml_text
from reviews.formats.source_file import decode
from reviews.gateways.git import clone as git
from reviews.gateways.git import log, objects
from reviews.models import Finding, PolicyVersion, Repository, Run, Subject, Tuning
from reviews.models.bulk import chunks
from reviews.queries.clones import existing_clone
from reviews.queries.policy.layers import Layers, join_layers
from reviews.queries.policy.versions import versions_of
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.cursors import advance
from reviews.services.locks import lock_rows
from reviews.services.policy.change import PolicyChange, changing

BRANCH = "ocr-web/policy"
AUTHOR = "ocr-web"
MAX_PAST_VERSIONS = 100


def tips(repo: Repository, clone: Path, branch: str = BRANCH) -> tuple[str, str]:
    """The commits at the tips of the default branch and of `branch`. "" if it does not exist."""
    names = git.HEADS + repo.main_branch, git.HEADS + branch
    found = git.refs(clone, *names)
    return found.get(names[0], ""), found.get(names[1], "")


def text_in(clone: Path, blob: objects.Object) -> str:
    """The text of a committed policy file. A file that is too large is refused unread."""
    if blob.size > 4 * yaml_text.MAX_CHARS:
        raise UserError("The file is too large.")
    [(_, data)] = objects.contents(clone, [blob])
    return decode(data)


def read_policy(repo: Repository, progress: Progress = silent) -> None:
    """Record which versions are live and proposed, and save any edit made in git as a version."""
    if not (clone := existing_clone(repo)):
        return
    default, ours = (f"{tip}:{PATH}" if tip else "" for tip in tips(repo, clone))
    blobs = objects.look_up(clone, filter(None, [default, ours]), "blob")
    if not blobs and not Tuning.objects.filter(repo=repo).exists():
        return

    def work(change: PolicyChange) -> None:
        tuning, reader = change.tuning, _Reader(repo, change, clone)
        tuning.problem = ""
        tuning.live = reader.follow(default, blobs.get(default), tuning.live, is_default=True)
        tuning.proposed = reader.follow(ours, blobs.get(ours), tuning.proposed, is_default=False)
        tuning.read_tip = default.partition(":")[0]
        change.follow(change.base, AUTHOR)

    changing(repo, work)


class _Reader:
    """Matches the policy file's commits to stored versions, and adds versions for new texts."""

    def __init__(self, repo: Repository, change: PolicyChange, clone: Path) -> None:
        self.repo, self.change, self.tuning, self.clone = repo, change, change.tuning, clone
        self._live: set[int] = set()
        """The numbers of the versions that this reading has found on the default branch."""

    def follow(
        self, name: str, blob: objects.Object | None, held: PolicyVersion | None, is_default: bool
    ) -> PolicyVersion | None:
        """Work out which version a branch has now, given the one that it had before."""
        if blob is None:
            return None
        if held and self._is(held, blob):
            return held
        tip, since = name.partition(":")[0], self.tuning.read_tip
        count = MAX_PAST_VERSIONS if is_default else 1
        is_known = is_default and objects.look_up(self.clone, [since], "commit")
        shas = log.touching(self.clone, PATH, tip, since if is_known else "", count)
        for entry in log.entries(
            self.clone, shas or log.touching(self.clone, PATH, tip, "", 1), False
        ):
            for found in objects.look_up(self.clone, [f"{entry.sha}:{PATH}"], "blob").values():
                try:
                    held = self._take(found, held, entry, is_default)
                except UserError as error:
                    if found == blob and not self.tuning.problem:
                        branch = self.repo.main_branch if is_default else BRANCH
                        self.tuning.problem = f"{PATH} on {branch}: {error}"
                    continue
                self.tuning.blobs.setdefault(found.sha, held.number)
                if is_default and not held.live_at and held.number not in self._live:
                    self._live.add(held.number)
                    self.change.amend(held, live_at=entry.committed_at)
        return held

    def _text(self, blob: objects.Object) -> str:
        return policy_file.tidy(text_in(self.clone, blob))

    def _is(self, version: PolicyVersion, blob: objects.Object) -> bool:
        try:
            return self._text(blob) in (version.text, version.source_text)
        except UserError:
            return False

    def _take(
        self,
        blob: objects.Object,
        held: PolicyVersion | None,
        entry: log.LogEntry,
        is_default: bool,
    ) -> PolicyVersion:
        text, versions = self._text(blob), versions_of(self.repo)
        # A return to an older text is an edit like any other.
        least = held.number if held and is_default else 0
        stored = versions.filter(Q(text=text) | Q(source_text=text), number__gte=least)
        for known in *reversed(self.change.added), *stored[:1]:
            if known.number >= least and text in (known.text, known.source_text):
                return known
        stated = policy_file.parse(text).version or 0
        published = versions.filter(number=stated, publications__isnull=False).first()
        start = published if published and (not held or stated > held.number) else held
        ancestor = Layers.of_version(start) if start else Layers.of(policy_file.BLANK, None)
        ours, note = self.change.last, entry.message.strip().partition("\n")[0]
        edit = self.change.add(ancestor.edited(text), entry.author, note, source_text=text)
        if ours and ours != start:
            self._join(start, ancestor, ours, edit)
        return edit

    def _join(
        self,
        start: PolicyVersion | None,
        ancestor: Layers,
        ours: PolicyVersion,
        edit: PolicyVersion,
    ) -> None:
        """Merge an edit from git with the versions saved in ocr-web meanwhile, or record a
        conflict.
        """
        mine, theirs = Layers.of_version(ours), Layers.of_version(edit)
        joined, clashes = join_layers(ancestor, mine, theirs)
        keys = [clash.name for clash in clashes]
        if fault := policy_file.fault_of(joined.text):
            keys.append(fault)
        if keys:
            self.tuning.conflict = {
                "ours": ours.number,
                "start": start.number if start else 0,
                "ancestor": start.text if start else "",
                "keys": keys,
                "earlier": self.tuning.conflict,
            }
        elif not joined.is_like(theirs.on(joined.base)):
            self.change.add(joined, AUTHOR, f"Join {ours} and {edit}")


def attribute_versions(repo: Repository, progress: Progress) -> None:
    """Give each run and finding that names no policy version the version at its commit."""
    clone, tuning = existing_clone(repo), Tuning.objects.filter(repo=repo).first()
    if not clone or not tuning or not tuning.blobs:
        return
    runs, findings = (
        r.filter(policy_version=None).exclude(commit="") for r in (repo.runs, repo.findings)
    )

    def state() -> str:
        return digest(tuning.read_tip, len(tuning.blobs), runs.count(), findings.count())

    if repo.cursors.get("versions") == state():
        return
    commits = {*runs.values_list("commit", flat=True), *findings.values_list("commit", flat=True)}
    found = objects.look_up(clone, (f"{commit}:{PATH}" for commit in commits), "blob")
    for blob, number in tuning.blobs.items():
        for shas in chunks(n.partition(":")[0] for n, held in found.items() if held.sha == blob):
            for rows in findings, runs:
                ids = list(rows.filter(commit__in=shas).values_list("id", flat=True))
                in_batches(ids, partial(_attribute, repo, rows.model, number))
    advance(repo, versions=state())


def _attribute(repo: Repository, table: type[Finding | Run], number: int, ids: list[str]) -> None:
    lock_rows(repo)
    for some in chunks(ids):
        table.objects.filter(id__in=some, policy_version=None).update(policy_version=number)
    if table is Finding:
        announce(repo.pk, Subject.FINDING, ids)
