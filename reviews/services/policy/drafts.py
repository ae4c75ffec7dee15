"""Edit a policy's draft, and save it as a version. Each policy has one draft, which is shared."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.policy.merge import Addition, Clash
from reviews.domain.policy.places import Place, keyed, record_of
from reviews.domain.policy.schema import Data, Policy
from reviews.formats.config import policy_file, yaml_text
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.policy.drafts import (
    Choices,
    Draft,
    Revision,
    StoredDraft,
    Unfinished,
    draft_of,
    drafting,
    with_part,
)
from reviews.queries.policy.layers import join_layers, join_texts
from reviews.queries.policy.versions import current_text
from reviews.services.policy.change import PolicyChange, changing, up_to_date
from reviews.services.policy.versions import saving


class StaleDraft(UserError):
    """The draft has changed since the person opened it."""


class Clashing(StaleDraft):
    """An edit conflicts with someone else's, and was not stored.

    Send the edit again with a choice for each of `clashes`.
    """

    def __init__(self, clashes: list[Clash], said: str) -> None:
        super().__init__(said)
        self.clashes = clashes


@dataclass(frozen=True)
class Edit:
    """One person's change. Only what differs between `loaded` and `text` is applied."""

    revision: int
    loaded: str
    """The valid policy that they started from."""
    text: str
    seen: str | None = None
    """For an edit of the whole YAML, the text that they were shown, which need not be valid."""
    choices: Choices = field(default_factory=dict)


def open_draft(repo: Repository | None) -> tuple[str, int]:
    """Return the draft's text, and the revision to pass back when saving it."""
    draft = up_to_date(repo).draft()
    return draft.text, draft.revision.number


def drafted_policy(repo: Repository | None) -> Policy:
    """The draft as a `Policy`. If the draft's YAML is invalid, the saved policy instead."""
    try:
        return policy_file.parse(open_draft(repo)[0])
    except UserError:
        return policy_file.parse(current_text(repo))


def _check(tuning: Tuning, revision: int | None) -> None:
    if revision is not None and Revision.named(revision).edits != tuning.revision:
        raise StaleDraft(_changed_by(tuning))


def _changed_by(tuning: Tuning) -> str:
    return _("%(name)s changed this draft after you opened it.") % {"name": tuning.draft_author}


def _store(change: PolicyChange, draft: Draft | None, author: str) -> None:
    """Put a draft into the change. A draft that equals the saved policy is cleared instead."""
    tuning, kept = change.tuning, draft if draft and draft.has_edits else None
    tuning.draft = kept.text if kept else ""
    tuning.draft_state = kept.stored().model_dump_json() if kept else ""
    tuning.draft_parent, tuning.draft_base = (kept.last, kept.layers.base) if kept else (None, None)
    tuning.draft_author, tuning.revision = author, tuning.revision + 1
    tuning.base_tried = change.base
    if tuning.base_problem:
        change.follow(change.base, author)


def edit_draft(repo: Repository | None, edit: Edit, author: str) -> Draft:
    """Apply one person's changes over everyone else's, or raise `Clashing`."""
    if len(edit.text) > yaml_text.MAX_CHARS:
        raise UserError(f"A policy has at most {yaml_text.MAX_CHARS // 1024} KiB.")

    def work(change: PolicyChange) -> PolicyChange:
        before = change.draft()
        after, clashes = _edited(change.draft(edit.choices) if edit.choices else before, edit)
        if any(clash.id not in edit.choices for clash in clashes):
            if Revision.named(edit.revision).edits == change.tuning.revision:
                said = _("A version was saved after you opened this draft.")
            else:
                said = _changed_by(change.tuning)
            raise Clashing(clashes, f"{said} {_('Choose which value to keep.')}")
        if after != before:
            _store(change, after, author)
        return change

    return changing(repo, work).draft()


def _edited(draft: Draft, edit: Edit) -> tuple[Draft, list[Clash]]:
    if edit.text == (edit.loaded if edit.seen is None else edit.seen):
        return draft, []
    if edit.seen is not None:
        is_unfinished = draft.unfinished or edit.seen != edit.loaded
        if is_unfinished and draft.text not in (edit.seen, edit.text):
            # YAML that is not valid has no values to compare, so one of the two texts is chosen.
            whole = Clash((), edit.text, draft.text)
            if not edit.choices.get(whole.id):
                return draft, [whole]
        if policy_file.fault_of(edit.text):
            return replace(draft, unfinished=Unfinished(edit.text, edit.loaded)), []
        draft = replace(draft, unfinished=None)
    policy_file.parse(edit.text)
    text, clashes = join_texts(
        edit.loaded, edit.text, draft.layers.text, lambda clash: edit.choices.get(clash.id, True)
    )
    if all(clash.id in edit.choices for clash in clashes) and (fault := policy_file.fault_of(text)):
        said = _("Together with what was changed since you opened it, this is not valid: %(fault)s")
        raise UserError(said % {"fault": fault})
    return replace(draft, layers=draft.layers.edited(text)), clashes


def draft_at(repo: Repository | None, revision: int) -> Draft:
    """The draft as it was at a revision. Raises `StaleDraft` if someone has edited it since."""
    _check(tuning := up_to_date(repo).tuning, revision)
    return draft_of(tuning, next_version=Revision.named(revision).next_version)


def save_draft(repo: Repository | None, text: str, revision: int, author: str) -> int:
    """Save the whole text, valid or not, as an edit of that revision. Returns the new revision."""
    seen = draft_at(repo, revision)
    edit = Edit(revision, seen.valid_text, policy_file.tidy(text), seen.text)
    return edit_draft(repo, edit, author).revision.number


def _finished(change: PolicyChange) -> Draft:
    """The current draft. Raises `UserError` if its YAML is invalid."""
    draft = change.draft()
    if fault := policy_file.fault_of(draft.text):
        raise UserError(_("First repair the draft's YAML: %(fault)s") % {"fault": fault})
    return draft


def _store_text(change: PolicyChange, draft: Draft, text: str, author: str) -> None:
    _store(change, replace(draft, layers=draft.layers.edited(text)), author)


def add_part(change: PolicyChange, part: Addition, author: str) -> None:
    draft = _finished(change)
    _store_text(change, draft, with_part(draft.text, part), author)


def add_to_draft(repo: Repository | None, part: Addition, author: str) -> None:
    changing(repo, lambda change: add_part(change, part, author))


def extended(text: str, part: Data) -> str:
    return with_part(text, part)


def replace_entries(
    change: PolicyChange, key: str, removed: Collection[str], added: list[Data], author: str
) -> None:
    """In a list such as "decisions", drop the entries with these ids, and add or update others."""
    draft, gone = _finished(change), {(key, id) for id in removed}
    kept = {place: value for place, value in draft.layers.values.items() if place[:2] not in gone}
    text = policy_file.with_values(draft.text, kept)
    _store_text(change, draft, with_part(text, {key: added}) if added else text, author)


def remove_from_draft(repo: Repository | None, key: str, id: str, author: str) -> bool:
    """Drop the entry with this id from a list such as "decisions". False if there is none."""

    def work(change: PolicyChange) -> bool:
        if is_there := (key, id) in _finished(change).layers.values:
            replace_entries(change, key, [id], [], author)
        return is_there

    return changing(repo, work)


def own_entries(draft: Draft, key: str) -> dict[str, Data]:
    """By id, the entries of a list that are among a valid draft's own values."""
    own = {record_of(place) for place in draft.layers.own.values}
    entries = keyed((key,), policy_file.data_of(draft.layers.text).get(key))
    return {} if draft.unfinished else {id: e for id, e in entries.items() if (key, id) in own}


def drafted_entries(key: str, id: str) -> list[tuple[Repository | None, Data]]:
    """Each valid draft that has the entry with this id among its own values, with the entry."""
    found = ((repo, own_entries(up_to_date(repo).draft(), key)) for repo in drafting(key, [id]))
    return [(repo, entries[id]) for repo, entries in found if id in entries]


def reset_to_base(repo: Repository, place: Place, author: str) -> Draft:
    """Inherit everything at and below a place again."""

    def work(change: PolicyChange) -> PolicyChange:
        draft = change.draft()
        layers = draft.layers.reset(place)
        policy_file.parse(layers.text)
        _store(change, replace(draft, layers=layers), author)
        return change

    return changing(repo, work).draft()


def discard_draft(repo: Repository | None, revision: int, author: str) -> None:
    """Throw the draft away, keeping a copy so that `restore_draft` can bring it back."""

    def work(change: PolicyChange) -> None:
        _check(change.tuning, revision)
        if change.tuning.draft:
            change.tuning.discarded = change.draft().stored().model_dump_json()
            _store(change, None, author)

    changing(repo, work)


def restore_draft(repo: Repository | None, author: str) -> None:
    """Bring back the draft that was discarded last, beside whatever was edited since."""

    def work(change: PolicyChange) -> None:
        if not (discarded := change.tuning.discarded):
            raise UserError(_("There is no discarded draft to bring back."))
        now, text = change.draft(), StoredDraft.model_validate_json(discarded).edited.text
        old = draft_of(Tuning(repo=repo, draft=text, draft_state=discarded))
        layers, clashes = join_layers(now.saved, old.layers, now.layers)
        if clashes or (old.unfinished and now.unfinished) or policy_file.fault_of(layers.text):
            said = _("The draft cannot be brought back, because a newer one contradicts it.")
            raise UserError(said)
        change.tuning.discarded, unfinished = "", old.unfinished or now.unfinished
        clashes = old.clashes + now.clashes
        _store(change, replace(old, layers=layers, unfinished=unfinished, clashes=clashes), author)

    changing(repo, work)


def commit_draft(
    repo: Repository | None,
    revision: int | None,
    author: str,
    note: str,
    in_background: bool = False,
) -> PolicyVersion:
    """Make the draft, as `open_draft` gives it, the next version."""

    def work(change: PolicyChange) -> PolicyVersion:
        _check(change.tuning, revision)
        if change.tuning.conflict:
            said = _("First resolve the conflict with the repository, on the Publish page.")
            raise UserError(said)
        draft = _finished(change)
        if draft.clashes:
            said = _("%(version)s has since changed %(keys)s too. Choose which value to keep.")
            keys = ", ".join(clash.name for clash in draft.clashes)
            raise UserError(said % {"version": draft.last or draft.base, "keys": keys})
        _store(change, None, author)
        if draft.last and draft.is_saved:
            return draft.last
        return change.add_over_base(draft.layers, author, note)

    return saving(repo, work, in_background)
