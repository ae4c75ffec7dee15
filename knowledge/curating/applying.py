"""Apply maintainers' edits to a guide, and then cut each section to its length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from knowledge.curating.keeping import kept
from knowledge.curating.matching import Anchor, present_ids
from knowledge.curating.models import GuideEdit
from knowledge.queries.guide.parts import Area, Guide, Item, Section
from reviews.domain.findings.identity import digest

Kind = GuideEdit.Kind
Unedited = Callable[[Area], Guide]

# The sections whose wording is derived from history, and so changes as history grows. The entries
# of all other sections quote what someone wrote.
LEARNED = {"flagged", "declined", "conventions", "setbacks", "files", "reviewers", "authors"}


@dataclass
class Entry:
    """One item of a guide, together with the edits that apply to it."""

    section: str
    source: Item
    hides: list[GuideEdit] = field(default_factory=list)
    rewording: GuideEdit | None = None
    is_placed: bool = False

    @property
    def id(self) -> str:
        """The HTML ID of the entry on the guide page."""
        return f"entry-{digest(self.section, self.source.key)[:10]}"

    @property
    def revision(self) -> int:
        return self.rewording.pk if self.rewording else 0

    @property
    def anchor(self) -> Anchor:
        """What an edit stores in order to find this entry again.

        Outside the `LEARNED` sections that is only the key. A decision's findings would also match
        the decision that supersedes it.
        """
        item = self.source
        if self.section not in LEARNED:
            return Anchor(item.key)
        return Anchor(item.key, item.findings, item.title, item.text).stored()

    @property
    def is_outdated(self) -> bool:
        """Whether the source has changed since the rewording, which is then not shown."""
        if not self.rewording or self.section in LEARNED:
            return False
        then = self.rewording.original_title, self.rewording.original_text
        return then != (self.source.title, self.source.text)

    @property
    def item(self) -> Item:
        """The item as readers see it, with any rewording applied."""
        if not (edit := self.rewording) or self.is_outdated:
            return self.source
        is_own = self.source.is_own or edit.text != edit.original_text
        return replace(
            self.source, title=edit.title, text=edit.text, reworded_by=edit.author, is_own=is_own
        )


class Row(NamedTuple):
    """An entry that is shown, with the entries that its move buttons would pass."""

    above: Entry | None
    entry: Entry
    below: Entry | None


@dataclass(frozen=True)
class Sheet:
    """One section of a guide with its edits applied, including the entries that are hidden."""

    section: Section
    entries: list[Entry]
    """Every candidate, best first."""
    shown: list[Entry]
    order: GuideEdit | None
    places: list[tuple[Anchor, Entry | None]]
    """The anchors of `order`, each with its entry if this guide has that entry."""

    @property
    def rows(self) -> list[Row]:
        """Each entry that is shown, between its neighbours."""
        above, below = [None, *self.shown], [*self.shown[1:], None]
        return [Row(*row) for row in zip(above, self.shown, below, strict=False)]

    @property
    def hidden(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.hides]


@dataclass(frozen=True)
class Review:
    """A guide as a maintainer sees it while editing. This is not a code review.

    `draft` is the guide before any edit, and `guide` is what readers see.
    """

    draft: Guide
    sheets: list[Sheet]
    unused: list[GuideEdit]
    """Edits made in this folder whose entry is gone, or has a newer rewording."""
    other_folders: list[str]
    """Subfolders that have edits to entries which this guide does not show."""

    @property
    def guide(self) -> Guide:
        sections = [
            replace(sheet.section, items=[entry.item for entry in sheet.shown])
            for sheet in self.sheets
            if sheet.shown
        ]
        return replace(self.draft, sections=sections)

    @property
    def outdated(self) -> list[Entry]:
        return [entry for sheet in self.sheets for entry in sheet.shown if entry.is_outdated]


def review(area: Area, unedited: Unedited) -> Review:
    """Compute an area's guide with `unedited`, and apply the repository's edits to it."""
    draft = unedited(area)
    edits = list(GuideEdit.objects.filter(repo=area.repo, retired_at=None))
    anchors = anchors_of(edits, area, unedited)
    sheets = []
    for section in draft.sections:
        own = [(edit, anchors[edit]) for edit in edits if edit.section == section.key]
        valued = [
            anchor
            for edit, its_anchors in own
            if edit.kind != Kind.HIDE and area.folder in ("", edit.folder)
            for anchor in its_anchors
        ]
        if items := [*section.items, *kept(area, section, valued)]:
            sheets.append(_sheet(replace(section, items=items), own))
    used = {edit for one in sheets for e in one.entries for edit in (*e.hides, e.rewording)}
    idle = [edit for edit in edits if edit not in used and edit.kind != Kind.ORDER]
    elsewhere = sorted({edit.folder for edit in idle if area.holds(edit.folder)} - {area.folder})
    return Review(draft, sheets, [e for e in idle if e.folder == area.folder], elsewhere)


def anchors_of(
    edits: Sequence[GuideEdit], area: Area, unedited: Unedited
) -> dict[GuideEdit, list[Anchor]]:
    """Load each edit's anchors, brought up to date with today's findings.

    An edit made in one folder must also apply in another, where the same entry may have entirely
    different findings. The whole repository's guide has both sets, so each anchor takes in the
    findings of its entry there.
    """
    stored = {edit: [Anchor(*anchor) for anchor in edit.anchors] for edit in edits}
    ids = {id for anchors in stored.values() for anchor in anchors for id in anchor.findings}
    present = present_ids(area.repo, ids)
    whole = unedited(Area(area.repo, "")).sections if area.folder and ids else []
    items = {section.key: section.items for section in whole}
    return {
        edit: [anchor.renamed(present).grown(items.get(edit.section, [])) for anchor in anchors]
        for edit, anchors in stored.items()
    }


def _sheet(section: Section, edits: Sequence[tuple[GuideEdit, list[Anchor]]]) -> Sheet:
    """Apply edits to one section. `edits` come newest first, and the newest wins a conflict."""
    items = section.items
    entries = [Entry(section.key, item) for item in items]
    order, places = None, list[tuple[Anchor, Entry | None]]()
    for edit, anchors in edits:
        if edit.kind == Kind.HIDE:
            for place in anchors[0].parts(items):
                entries[place].hides.append(edit)
        elif edit.kind == Kind.REWORD:
            if (heir := anchors[0].heir(items)) is not None:
                entries[heir].rewording = entries[heir].rewording or edit
        elif order is None:
            order = edit
            for anchor in anchors:
                heir = anchor.heir(items)
                if heir is None:
                    places.append((anchor, None))
                elif not entries[heir].is_placed:
                    entries[heir].is_placed = True
                    places.append((anchor, entries[heir]))
    visible = [entry for entry in entries if not entry.hides]
    shown = [entry for _, entry in places if entry and not entry.hides]
    shown += (
        entry
        for rank, entry in enumerate(visible)
        if not entry.is_placed and (section.most is None or rank < section.most or entry.rewording)
    )
    return Sheet(section, entries, shown, order, places)
