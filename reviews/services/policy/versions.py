"""Save versions of a repository's policy, or of the team's base."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NAME_CHARS, MAX_NUMBER
from reviews.domain.policy.schema import Data
from reviews.formats.config import policy_file, yaml_text
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.policy.drafts import draft_of, with_part
from reviews.queries.policy.layers import Layers, StoredOwn, join_layers
from reviews.queries.policy.versions import (
    current_text,
    find_version,
    newest,
    versions_of,
    with_inherited,
)
from reviews.services import audit

MAX_NOTE_CHARS = 500


def locked_tuning(repo: Repository | None) -> Tuning:
    """Call this inside a transaction. All changes to one policy then happen one at a time."""
    return Tuning.objects.select_for_update().get_or_create(repo=repo)[0]


def add_version(
    repo: Repository | None,
    text: str,
    author: str,
    note: str,
    base: PolicyVersion | None = None,
    source_text: str = "",
) -> PolicyVersion:
    """Save a whole policy exactly as it is. `base` defaults to that of the newest version."""
    policy_file.parse(text)
    last = _saved_layers(repo)
    layers = Layers.of(text, base or last.base, last.own)
    return add_snapshot(repo, layers, author, note, source_text)


def add_snapshot(
    repo: Repository | None, layers: Layers, author: str, note: str, source_text: str = ""
) -> PolicyVersion:
    """The next version, exactly as given. A new version of the base reaches every repository."""
    stated, last = policy_file.parse(layers.text).version or 0, newest(repo)
    number = last.number + 1 if last else 1
    # Reports name the number in the file, so one that arrives with a higher number keeps it.
    number = max(number, stated) if source_text and stated < MAX_NUMBER // 2 else number
    version = PolicyVersion.objects.create(
        repo=repo,
        number=number,
        text=policy_file.stamped(layers.text, number),
        author=author[:MAX_NAME_CHARS],
        note=" ".join(storable(note).split())[:MAX_NOTE_CHARS],
        base=layers.base,
        own=StoredOwn.of(layers.own).model_dump_json() if repo else "",
        source_text=source_text,
    )
    audit.log(author, "policy.save", f"{version} {version.note}", repo)
    if repo is None:
        drafting = Tuning.objects.exclude(draft="").values("repo")
        others = Repository.objects.filter(Q(policies__isnull=False) | Q(pk__in=drafting))
        for other in others.distinct():
            catch_up(other, author)
    return version


def save_layers(repo: Repository | None, layers: Layers, author: str, note: str) -> PolicyVersion:
    """Save these own values over the newest base, or mark why the repository cannot follow it."""
    version = add_snapshot(repo, layers.following(_base_for(repo))[0], author, note)
    if repo:
        catch_up(repo, author)
    return version


def _base_for(repo: Repository | None) -> PolicyVersion | None:
    return newest(None) if repo else None


def _saved_layers(repo: Repository | None) -> Layers:
    """With no version yet, the repository has no values of its own."""
    if last := newest(repo):
        return Layers.of_version(last)
    return Layers.of(current_text(repo), _base_for(repo))


@transaction.atomic
def set_policy(repo: Repository | None, text: str, author: str, note: str = "") -> PolicyVersion:
    """Save a file as the next version, over the team's base. It settles any conflict."""
    tuning, base = locked_tuning(repo), _base_for(repo)
    text = with_inherited(repo, text)
    edit, last = versions_of(repo).exclude(source_text="").first(), newest(repo)
    if edit and last:
        # The file's author may never have seen what others wrote in the repository.
        text = yaml_text.with_comments(text, last.text, yaml_text.comments(edit.text).values())
    policy_file.parse(text)
    layers = Layers.of(text, base, _saved_layers(repo).own)
    return _settled(tuning, save_layers(repo, layers, author, note))


@transaction.atomic
def extend_policy(repo: Repository | None, part: Data, author: str, note: str) -> PolicyVersion:
    """Save the newest version again with these settings added. It settles any conflict."""
    tuning, layers = locked_tuning(repo), _saved_layers(repo)
    layers = layers.edited(with_part(layers.text, part))
    return _settled(tuning, save_layers(repo, layers, author, note))


@transaction.atomic
def roll_back(version: PolicyVersion, author: str) -> PolicyVersion:
    """Go back to a version's own values. The team's base stays as it is now."""
    tuning, note = locked_tuning(version.repo), f"Roll back to {version}"
    return _settled(tuning, save_layers(version.repo, Layers.of_version(version), author, note))


@transaction.atomic
def undo_version(version: PolicyVersion, author: str) -> PolicyVersion:
    """Take back what one version changed, and keep what was saved after it.

    A conflict that the version ended is open again.
    """
    tuning = locked_tuning(repo := version.repo)
    version.refresh_from_db()
    earlier = versions_of(repo).filter(number__lt=version.number).first()
    if not earlier:
        raise UserError(_("The first version cannot be undone."))
    sides = Layers.of_version(version), Layers.of_version(earlier), _saved_layers(repo)
    layers, clashes = join_layers(*sides)
    if clashes:
        said = _("This cannot be undone, because a later version changed %(keys)s again.")
        raise UserError(said % {"keys": ", ".join(clash.name for clash in clashes)})
    if version.ended_conflict:
        _set_conflict(tuning, _queued(tuning.conflict, version.ended_conflict), version, ended=None)
    if layers.is_like(sides[-1]):
        return find_version(repo)
    return save_layers(repo, layers, author, f"Undo {version}")


@transaction.atomic
def resolve_conflict(repo: Repository, keep_ours: bool, author: str) -> PolicyVersion:
    """Changes that do not conflict are kept from both sides."""
    tuning = locked_tuning(repo)
    if not (conflict := tuning.conflict):
        raise UserError(_("There is no conflict to resolve."))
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
    note = f"Resolve the conflict with {loser} in favour of {winner}"
    version = save_layers(repo, layers, author, note)
    Tuning.objects.filter(pk=tuning.pk).update(conflict=conflict.get("earlier", {}))
    return version


@transaction.atomic
def follow_base(repo: Repository, author: str) -> None:
    """As `catch_up`, and a repository with no version gets the base as its first."""
    locked_tuning(repo)
    if not newest(repo) and (base := newest(None)):
        add_snapshot(repo, _saved_layers(repo), author, f"Follow the team's {base}")
    catch_up(repo, author)


@transaction.atomic
def catch_up(repo: Repository, author: str) -> None:
    """Compute the policy from the newest base. If that is not valid, mark the repository."""
    tuning, base, last = locked_tuning(repo), newest(None), newest(repo)
    problem = ""
    if last and base and last.base_id != base.pk:
        layers, problem = Layers.of_version(last).following(base)
        if layers.text != last.text:
            add_snapshot(repo, layers, author, f"Follow the team's {base}")
        elif not problem:
            own = StoredOwn.of(layers.own).model_dump_json()
            versions_of(repo).filter(pk=last.pk).update(base=base, own=own)
    if tuning.draft and not problem:
        problem = draft_of(tuning).base_problem
    if tuning.draft and not (problem or last or tuning.draft_state):
        # The upgrade may have marked this first draft, and nobody has edited it since.
        return
    Tuning.objects.filter(pk=tuning.pk).update(base_problem=problem)


def _settled(tuning: Tuning, version: PolicyVersion) -> PolicyVersion:
    _set_conflict(tuning, {}, version, ended=tuning.conflict or None)
    return version


def _set_conflict(tuning: Tuning, conflict: Data, by: PolicyVersion, ended: Data | None) -> None:
    tuning.conflict, by.ended_conflict = conflict, ended
    tuning.save(update_fields=["conflict"])
    by.save(update_fields=["ended_conflict"])


def _queued(conflict: Data, earlier: Data) -> Data:
    """Conflicts are resolved newest first."""
    if not conflict:
        return earlier
    return conflict | {"earlier": _queued(conflict.get("earlier", {}), earlier)}
