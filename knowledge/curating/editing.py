"""Hide, reword and reorder a guide's entries, and undo that."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.curating.applying import Entry, Kind, Review, Sheet, review
from knowledge.curating.matching import Anchor
from knowledge.curating.models import GuideEdit
from knowledge.queries.guide.compose import unedited
from knowledge.queries.guide.parts import Area
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.redaction import redact
from reviews.domain.wording import one_line
from reviews.services import audit
from reviews.services.locks import lock_rows

MAX_TITLE_CHARS, MAX_TEXT_CHARS = 500, 20_000
UNDO_FOR = timedelta(days=30)


class Action(StrEnum):
    """An edit that a maintainer can make to a guide. `BEFORE` and `AFTER` move an entry."""

    HIDE = "hide"
    SHOW = "show"
    REWORD = "reword"
    RESTORE = "restore"
    BEFORE = "before"
    AFTER = "after"
    RESET = "reset"
    DISCARD = "discard"
    UNDO = "undo"


class Name(NamedTuple):
    """Identifies an entry in a form or an API call.

    If the entry's key has changed since the page was loaded, `finding` still finds it.
    """

    section: str
    key: str
    finding: str = ""


class Change(NamedTuple):
    """The IDs of the `GuideEdit` rows that one action added and retired, which undo needs.

    Both lists are empty when the action changed nothing.
    """

    added: Sequence[int] = ()
    retired: Sequence[int] = ()
    subject: str = ""
    place: str = ""
    """The HTML ID to scroll to, so that the maintainer sees the result."""


class Wish(NamedTuple):
    """An edit that a maintainer asks for: the action, its entry and its arguments."""

    action: Action
    name: Name
    beside: str = ""
    """For a move, the key of the entry to put it before or after."""
    change: Change = Change()
    """For undo, the change to take back. For discard, its `retired` lists the edits."""
    title: str | None = None
    text: str | None = None
    revision: int | None = None


def review_of(area: Area) -> Review:
    return review(area, unedited)


def sheet_of(seen: Review, section: str) -> Sheet:
    for sheet in seen.sheets:
        if sheet.section.key == section:
            return sheet
    raise UserError(_("This entry is no longer in the guide."))


def entry_of(seen: Review, name: Name) -> Entry:
    sheet = sheet_of(seen, name.section)
    by_key = (entry for entry in sheet.entries if entry.source.key == name.key)
    by_finding = (entry for entry in sheet.entries if name.finding in entry.anchor.findings)
    if found := next(by_key, None) or next(by_finding, None):
        return found
    raise UserError(_("This entry is no longer in the guide."))


@contextmanager
def editor_of(area: Area, actor: str) -> Iterator["Editor"]:
    """Open an editor for one change, in a transaction that locks the repository's rows.

    Computing the guide is slow, so that is done and cached before the lock is taken.
    """
    remembered = cache(unedited)
    review(area, remembered)
    with transaction.atomic():
        lock_rows(area.repo)
        yield Editor(review(area, remembered), actor)


class Editor:
    """Makes changes to one guide. Get it from `editor_of`. Each change is safe to repeat."""

    def __init__(self, seen: Review, actor: str) -> None:
        self.review, self.area, self.actor = seen, seen.draft.area, actor

    def grant(self, wish: Wish) -> Change:
        """Carry out the requested edit, and return what changed."""
        action, section = wish.action, wish.name.section
        if action == Action.UNDO:
            return self._undo(wish.change)
        if action == Action.DISCARD:
            # Only what is still not in use, since an entry may have come back meanwhile.
            edits = [edit for edit in self.review.unused if edit.pk in wish.change.retired]
            return self._write("guide.discard", ", ".join(map(str, edits)), None, *edits)
        if action == Action.RESET:
            sheet = sheet_of(self.review, section)
            change = self._write("guide.reset_order", sheet.section.title, None, sheet.order)
            return change._replace(place=section)
        entry = entry_of(self.review, wish.name)
        rows = sheet_of(self.review, section).rows if action == Action.HIDE else []
        near = next((above or below for above, one, below in rows if one is entry), entry)
        return self._change(entry, wish)._replace(place=near.id if near else section)

    def _change(self, entry: Entry, wish: Wish) -> Change:
        item = entry.item
        match wish.action:
            case Action.HIDE:
                new = None if entry.hides else self._about(entry, Kind.HIDE)
                return self._write("guide.hide", item.title, new)
            case Action.SHOW:
                return self._write("guide.show", item.title, None, *entry.hides)
            case Action.RESTORE:
                return self._restore(entry)
            case Action.REWORD:
                if wish.revision not in (None, entry.revision):
                    raise UserError(_("Someone has reworded this entry since you read it."))
                title = item.title if wish.title is None else wish.title
                return self.reword(entry, title, item.text if wish.text is None else wish.text)
        beside = entry_of(self.review, Name(entry.section, wish.beside))
        return self._move(entry, beside, wish.action == Action.AFTER)

    def reword(self, entry: Entry, title: str, text: str) -> Change:
        if not 0 < len(title.strip()) <= MAX_TITLE_CHARS or len(text) > MAX_TEXT_CHARS:
            said = _("An entry has a title of up to %(title)d characters, and %(text)d of text.")
            raise UserError(said % {"title": MAX_TITLE_CHARS, "text": MAX_TEXT_CHARS})
        title = one_line(redact(storable(title.strip())))
        text = redact(storable(text.strip().replace("\r\n", "\n")))
        if (title, text) == (entry.source.title, entry.source.text.strip()):
            return self._restore(entry)
        if (title, text) == (entry.item.title, entry.item.text):
            return Change()
        new = self._about(entry, Kind.REWORD)
        new.title, new.text = title, text
        if entry.rewording and text == entry.rewording.original_text and not entry.is_outdated:
            # The text was left as a reviewer wrote it, although the entry now quotes another
            # comment. It must stay escaped like a reviewer's words.
            new.original_text = text
        return self._write("guide.reword", title, new, entry.rewording)

    def _restore(self, entry: Entry) -> Change:
        return self._write("guide.restore", entry.source.title, None, entry.rewording)

    def _move(self, entry: Entry, beside: Entry, is_after: bool) -> Change:
        """Move `entry` to just before or after `beside`.

        The stored order also fixes every entry above those two. Otherwise a new entry could come
        between them.
        """
        sheet = sheet_of(self.review, entry.section)
        ranks = [n for n, one in enumerate(sheet.shown) if one is entry or one is beside]
        if len(ranks) < 2:
            raise UserError(_("The guide has changed since you opened it. Try again."))
        upper, lower = ranks
        is_in_place = sheet.shown[lower if is_after else upper] is entry
        if lower == upper + 1 and is_in_place:
            return Change()
        passed = [one for one in sheet.shown[: lower + 1] if not one.is_placed]
        places = [*sheet.places, *((one.anchor, one) for one in passed)]

        def position_of(wanted: Entry) -> int:
            return next(n for n, (_anchor, one) in enumerate(places) if one is wanted)

        moved = places.pop(position_of(entry))
        places.insert(position_of(beside) + is_after, moved)
        anchors = [anchor.stored() for anchor, _entry in places]
        new = GuideEdit(section=entry.section, kind=Kind.ORDER, anchors=anchors)
        return self._write("guide.move", entry.item.title, new, sheet.order)

    def _undo(self, change: Change) -> Change:
        edits = GuideEdit.objects.filter(repo=self.area.repo)
        added, retired = (list(edits.filter(pk__in=ids)) for ids in (change.added, change.retired))
        if not (added or retired) or len(added + retired) < len({*change.added, *change.retired}):
            raise UserError(_("This change is too old to undo."))
        is_undone = [
            *(e.retired_at is not None for e in added),
            *(not e.retired_at for e in retired),
        ]
        if all(is_undone) and not self._overtaken(added + retired):
            return Change()
        if any(is_undone) or self._overtaken(added + retired):
            raise UserError(_("Someone has changed this since, so nothing was undone."))
        edits.filter(pk__in=change.added).update(retired_at=timezone.now())
        edits.filter(pk__in=change.retired).update(retired_at=None)
        audit.log(self.actor, "guide.undo", (added + retired)[0], self.area.repo)
        return Change(change.retired, change.added)

    def _overtaken(self, edits: Collection[GuideEdit]) -> bool:
        """Say whether a newer order or rewording has replaced any of these edits."""
        for edit in edits:
            for sheet in self.review.sheets:
                if sheet.section.key != edit.section:
                    continue
                standing = sheet.order if edit.kind == Kind.ORDER else None
                if edit.kind == Kind.REWORD:
                    heir = Anchor(*edit.anchors[0]).heir(sheet.section.items)
                    standing = None if heir is None else sheet.entries[heir].rewording
                if standing and standing not in edits and standing.pk > edit.pk:
                    return True
        return False

    def _about(self, entry: Entry, kind: Kind) -> GuideEdit:
        item = entry.source
        original = {"original_title": item.title, "original_text": item.text}
        return GuideEdit(section=entry.section, kind=kind, anchors=[entry.anchor], **original)

    def _write(
        self, action: str, detail: str, new: GuideEdit | None, *old: GuideEdit | None
    ) -> Change:
        repo, now = self.area.repo, timezone.now()
        retired = [edit.pk for edit in old if edit]
        if new:
            new.repo, new.folder, new.author = repo, self.area.folder, self.actor
            new.save()
        if new or retired:
            GuideEdit.objects.filter(pk__in=retired).update(retired_at=now)
            GuideEdit.objects.filter(repo=repo, retired_at__lt=now - UNDO_FOR).delete()
            audit.log(self.actor, action, detail, repo)
        return Change([new.pk] if new else [], retired, detail)
