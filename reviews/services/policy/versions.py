"""Save versions of a repository's policy, or of the base policy if `repo` is None.

By default, a new version of the base policy is applied to every repository before the call returns.
With `in_background`, the call queues a job for each repository instead.
"""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.policy.merge import Addition
from reviews.domain.policy.schema import Data
from reviews.formats.config import policy_file, yaml_text
from reviews.formats.config.other_settings import Given
from reviews.formats.team_files.importing import Replaced
from reviews.models import PolicyVersion, Repository
from reviews.queries.policy.drafts import with_part
from reviews.queries.policy.layers import Layers, join_layers
from reviews.queries.policy.versions import Standing, find_version, versions_of, with_inherited
from reviews.services.policy import spreading
from reviews.services.policy.change import MAX_NOTE_CHARS, PolicyChange, changing, locked_tuning

__all__ = ["MAX_NOTE_CHARS", "locked_tuning"]


def saving(
    repo: Repository | None, work: Callable[[PolicyChange], PolicyVersion], in_background: bool
) -> PolicyVersion:
    """Run `work` as `changing` does. If it saves the base policy, update the repositories too."""

    def with_jobs(change: PolicyChange) -> PolicyVersion:
        version = work(change)
        if repo is None and in_background:
            change.on_write.append(spreading.enqueue_waiting)
        return version

    version = changing(repo, with_jobs)
    if repo is None and not in_background:
        spreading.reach_all()
    return version


def add_version(
    repo: Repository | None,
    text: str,
    author: str,
    note: str,
    base: PolicyVersion | None = None,
    source_text: str = "",
) -> PolicyVersion:
    """Save a whole policy exactly as it is. `base` defaults to that of the newest version."""

    def work(change: PolicyChange) -> PolicyVersion:
        policy_file.parse(text)
        last, change.tuning.base_tried = change.saved_layers(), None
        return change.add(Layers.of(text, base or last.base, last.own), author, note, source_text)

    return saving(repo, work, in_background=False)


def set_policy(
    repo: Repository | None, text: str, author: str, note: str = "", in_background: bool = False
) -> PolicyVersion:
    """Save a file as the next version, on top of the base policy. This ends any open conflict."""

    def work(change: PolicyChange) -> PolicyVersion:
        whole, last = with_inherited(repo, text), change.last
        if last and (edit := versions_of(repo).exclude(source_text="").first()):
            # The file's author may never have seen what others wrote in the repository.
            theirs = yaml_text.comments(edit.text).values()
            whole = yaml_text.with_comments(whole, last.text, theirs)
        policy_file.parse(whole)
        layers = Layers.of(whole, change.base, change.saved_layers().own)
        return _settling(change, layers, author, note)

    return saving(repo, work, in_background)


def extend_policy(
    repo: Repository | None, part: Addition, author: str, note: str, in_background: bool = False
) -> PolicyVersion:
    """Save the newest version again with these settings added. It settles any conflict."""

    def work(change: PolicyChange) -> PolicyVersion:
        layers = change.saved_layers()
        return _settling(change, layers.edited(with_part(layers.text, part)), author, note)

    return saving(repo, work, in_background)


class Import(NamedTuple):
    """The result of `import_files`."""

    version: PolicyVersion
    is_new: bool
    """False when the newest version had all of it already."""
    replaced: list[Replaced]


def import_files(repo: Repository | None, given: Given, author: str) -> Import:
    """Save the next version with what these files give, unless that would change nothing."""
    done: list[Import] = []

    def work(change: PolicyChange) -> PolicyVersion:
        layers, last = change.saved_layers(), change.last
        before, text = policy_file.data_of(layers.text), with_part(layers.text, given.onto)
        if last and policy_file.data_of(text) == before and not change.tuning.conflict:
            done.append(Import(last, False, []))
        else:
            version = _settling(change, layers.edited(text), author, "Import settings")
            done.append(Import(version, True, given.imported.replaced_in(before)))
        return done[-1].version

    saving(repo, work, in_background=False)
    return done[-1]


def roll_back(version: PolicyVersion, author: str, in_background: bool = False) -> PolicyVersion:
    """Save a new version with an earlier version's own values and the current base policy."""

    def work(change: PolicyChange) -> PolicyVersion:
        version.refresh_from_db()
        return _settling(change, Layers.of_version(version), author, f"Roll back to {version}")

    return saving(version.repo, work, in_background)


def undo_version(version: PolicyVersion, author: str, in_background: bool = False) -> PolicyVersion:
    """Take back what one version changed, and keep what was saved after it.

    A conflict that the version ended is open again.
    """

    def work(change: PolicyChange) -> PolicyVersion:
        version.refresh_from_db()
        earlier = versions_of(change.repo).filter(number__lt=version.number).first()
        if not earlier:
            raise UserError(_("The first version cannot be undone."))
        sides = Layers.of_version(version), Layers.of_version(earlier), change.saved_layers()
        layers, clashes = join_layers(*sides)
        if clashes:
            said = _("This cannot be undone, because a later version changed %(keys)s again.")
            raise UserError(said % {"keys": ", ".join(clash.name for clash in clashes)})
        if version.ended_conflict:
            change.tuning.conflict = _queued(change.tuning.conflict, version.ended_conflict)
            change.amend(version, ended_conflict=None)
        if layers.is_like(sides[-1]):
            return find_version(change.repo)
        return change.add_over_base(layers, author, f"Undo {version}")

    return saving(version.repo, work, in_background)


def resolve_conflict(
    repo: Repository, keep_ours: bool, author: str, seen: str = ""
) -> PolicyVersion:
    """Resolve a conflict for one side, keeping both sides' changes that do not conflict.

    `seen` is the `Standing.conflict_id` of the conflict that the person was shown.
    """

    def work(change: PolicyChange) -> PolicyVersion:
        if not (conflict := change.tuning.conflict):
            raise UserError(_("There is no conflict to resolve."))
        if seen not in ("", Standing(repo, change.tuning, change.last, None).conflict_id):
            raise UserError(_("The conflict has changed since you saw it. Choose again."))
        ours, theirs = find_version(repo, conflict["ours"]), find_version(repo)
        start = versions_of(repo).filter(number=conflict.get("start", 0)).first()
        if start:
            ancestor = Layers.of_version(start)
        else:
            ancestor = Layers.of(conflict["ancestor"], ours.base if conflict["ancestor"] else None)
        winner, loser = (ours, theirs) if keep_ours else (theirs, ours)
        sides = Layers.of_version(ours), Layers.of_version(theirs)
        layers, _clashes = join_layers(ancestor, *sides, lambda clash: keep_ours)
        if policy_file.fault_of(layers.text):
            # The two sides cannot both hold, so the chosen one is taken whole.
            layers = Layers.of_version(winner)
        change.tuning.conflict = conflict.get("earlier", {})
        note = f"Resolve the conflict with {loser} in favour of {winner}"
        return change.add_over_base(layers, author, note)

    return changing(repo, work)


def follow_base(repo: Repository, author: str) -> None:
    """Bring a repository up to date with the base policy, giving it a first version if needed."""

    def work(change: PolicyChange) -> None:
        change.start_from_base(author)
        change.follow(change.base, author)

    changing(repo, work)


def catch_up(repo: Repository, author: str) -> None:
    """Recompute the policy from the newest base policy, or record why that is not valid."""
    changing(repo, lambda change: change.follow(change.base, author))


def _settling(change: PolicyChange, layers: Layers, author: str, note: str) -> PolicyVersion:
    """Add a version that ends any open conflict. The version keeps the conflict, for undoing."""
    version = change.add_over_base(layers, author, note)
    version.ended_conflict, change.tuning.conflict = change.tuning.conflict or None, {}
    return version


def _queued(conflict: Data, earlier: Data) -> Data:
    """Put an earlier conflict behind the open ones, because the newest is resolved first."""
    if not conflict:
        return earlier
    return conflict | {"earlier": _queued(conflict.get("earlier", {}), earlier)}
