"""Load and save the editor's forms without overwriting other people's changes.

The page carries a hidden copy of the policy that its fields were filled from. A person's edit is
whatever differs from that copy. It can therefore be applied on top of anything that has happened
since, however long the page was open.
"""

from contextlib import suppress
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from reviews.domain.errors import UserError
from reviews.domain.policy.merge import Clash
from reviews.domain.policy.places import Place
from reviews.formats.config import policy_file
from reviews.models import Repository
from reviews.queries.policy.drafts import Draft
from reviews.services.policy import drafts
from reviews.services.policy.change import up_to_date
from reviews.web.tuning.origins import name_of_origin, place_named
from reviews.web.tuning.sheets import SHEETS, Layout, Sheet

_CHOICE = "choice-"


class Loaded(BaseModel):
    """The hidden copy of the policy that a page's fields were filled from."""

    text: str
    """Always a valid policy."""
    unfinished: str | None = None
    """What the YAML sheet showed instead, because it was not valid yet."""
    layout: Layout = {}

    @property
    def shown(self) -> str:
        return self.unfinished or self.text


class Reset(BaseModel):
    """What the Undo button of a reset sends."""

    name: str
    before: str
    after: str


def _loaded_from(draft: Draft) -> Loaded:
    return Loaded(text=draft.valid_text, unfinished=draft.unfinished and draft.text)


class Editing:
    """Handles one request to the editor. Call `open` or `save`, then render its attributes."""

    sheet: Sheet
    loaded: Loaded | None
    """None if the request did not say which policy it was filled from, and so was not saved."""

    def __init__(self, repo: Repository | None, name: str) -> None:
        self.repo, self.name = repo, name if name in SHEETS else "filter"
        self.draft = up_to_date(repo).draft()
        self.revision = self.draft.revision.number
        self.refusal, self.was_edited = "", False
        self.clashes: list[Clash] = []
        self.reset: Reset | None = None
        self.choices: dict[str, bool] = {}
        # What was saved, for a page that keeps its fields because the person is still typing.
        self.acknowledged: Loaded | None = None

    def open(self) -> None:
        """Show the draft. An invalid draft opens on the YAML tab, the only one that can show it."""
        self.name = "yaml" if self.draft.unfinished else self.name
        self._show(SHEETS[self.name](self.draft.text), _loaded_from(self.draft))

    def _show(self, sheet: Sheet, loaded: Loaded) -> None:
        self.sheet, self.loaded = sheet, loaded.model_copy(update={"layout": sheet.shown_layout()})

    def save(self, posted: QueryDict, revision: int, author: str) -> None:
        """Store the valid changes. Whatever happens, the sheet keeps all that was typed."""
        self.revision = revision
        self.choices = {
            name.removeprefix(_CHOICE): side == "ours"
            for name, side in posted.items()
            if name.startswith(_CHOICE)
        }
        try:
            loaded = self._loaded(posted)
        except drafts.StaleDraft as error:
            self.sheet = SHEETS[self.name](self.draft.valid_text, posted)
            self.loaded, self.refusal = None, str(error)
            return
        text = loaded.shown if self.name == "yaml" else loaded.text
        self._show(SHEETS[self.name](text, posted, loaded.layout), loaded)
        self.acknowledged = self.loaded
        try:
            self._apply(posted, loaded, author)
            if self.repo and (place := place_named(posted.get("reset", ""))):
                self._reset(self.repo, place, author)
            elif "unreset" in posted:
                self._undo_reset(posted.get("unreset", ""), author)
        except UserError as error:
            self.refusal = str(error)
            self.clashes = error.clashes if isinstance(error, drafts.Clashing) else []
        else:
            self._catch_up()

    def _loaded(self, posted: QueryDict) -> Loaded:
        """The policy that the form was filled from. A script may send only the revision instead."""
        with suppress(ValidationError):
            loaded = Loaded.model_validate_json(posted.get("loaded", ""))
            if not policy_file.fault_of(loaded.text):
                return loaded
        return _loaded_from(drafts.draft_at(self.repo, self.revision))

    def _apply(self, posted: QueryDict, loaded: Loaded, author: str) -> None:
        if any(f"{rows.prefix}-TOTAL_FORMS" not in posted for rows in self.sheet.lists):
            raise UserError(_("Part of the form was missing. Reload the page and try again."))
        text, seen = self.sheet.new_text(), loaded.shown if self.name == "yaml" else None
        edit = drafts.Edit(self.revision, loaded.text, text, seen, self.choices)
        self.draft = drafts.edit_draft(self.repo, edit, author)
        self.was_edited, self.choices = text != self.sheet.text or bool(self.choices), {}
        if policy_file.fault_of(text):
            self._show(self.sheet.saved_as(text), Loaded(text=loaded.text, unfinished=text))
        else:
            self._show(self.sheet.saved_as(text), Loaded(text=text))
        self.acknowledged, self.revision = self.loaded, self.draft.revision.number

    def _reset(self, repo: Repository, place: Place, author: str) -> None:
        before, after = self.draft.layers.text, self.draft.layers.reset(place).text
        self.draft = drafts.reset_to_base(repo, place, author)
        if after != before:
            self.reset = Reset(name=name_of_origin(place), before=before, after=after)

    def _undo_reset(self, button: str, author: str) -> None:
        try:
            reset = Reset.model_validate_json(button)
            policy_file.parse(reset.after)
            edit = drafts.Edit(self.revision, reset.after, reset.before)
            self.draft = drafts.edit_draft(self.repo, edit, author)
        except (ValidationError, drafts.Clashing):
            said = _("The reset cannot be undone, because that value has been changed since.")
            raise UserError(said) from None

    def _catch_up(self) -> None:
        """Bring other people's changes into the fields."""
        self.revision = self.draft.revision.number
        is_yaml = self.name == "yaml"
        now = _loaded_from(self.draft) if is_yaml else Loaded(text=self.draft.layers.text)
        if (sheet := self.sheet.moved_to(now.shown)).text == now.shown:
            self._show(sheet, now)

    @property
    def mistakes(self) -> list[Any]:
        """The fields whose text is not saved. For a mistake in a whole row, its first field."""
        if self.sheet.posted is None or self.sheet.is_valid():
            return []
        return [
            field
            for form in self.sheet.each_form
            for n, field in enumerate(form)
            if field.errors or (n == 0 and form.non_field_errors())
        ]

    @property
    def is_all_saved(self) -> bool:
        return not self.refusal and not self.mistakes
