"""Turn a stored audit entry, such as `team.add_person`, into a sentence for the Audit log page."""

import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from ocr_web.operations.audit_wordings import WORDINGS
from ocr_web.sign_on import groups
from reviews.models import AuditEntry
from reviews.services import audit
from reviews.web.labels import label_of


class Description(NamedTuple):
    """One row of the page."""

    entry: AuditEntry
    sentence: str
    more: str
    """The part of the stored detail that the sentence does not say."""


def describe(entry: AuditEntry) -> Description:
    """Word the entry. An entry that no wording fits shows its action and detail as stored."""
    who = _subject(entry.actor)
    for wording in WORDINGS:
        if wording.action != entry.action:
            continue
        if found := re.fullmatch(wording.detail, entry.detail, re.DOTALL):
            parts = {name: _shown(name, value) for name, value in found.groupdict("").items()}
            sentence = str(wording.sentence) % {"who": who, **parts}
            return Description(entry, sentence, parts.get("more", ""))
    sentence = _("%(who)s made the change “%(action)s”.") % {"who": who, "action": entry.action}
    return Description(entry, sentence, entry.detail)


def _subject(actor: str) -> str:
    """The actor as the subject of a sentence. No user name has a space or a colon."""
    if actor.startswith("token:"):
        return _("The token %s") % actor.removeprefix("token:")
    not_people = {
        audit.OPERATOR: _("Someone on the command line"),
        groups.ACTOR: _("A group rule"),
        "unsubscribe link": _("Someone with the unsubscribe link"),
    }
    return not_people.get(actor, actor)


def _shown(name: str, value: str) -> str:
    """Translate the stored codes for roles, verdicts and categories."""
    if name == "role":
        return _(value)
    return label_of(value) if name in ("verdict", "category") else value
