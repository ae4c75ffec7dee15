"""Add notes to a guide, and remove them."""

from django.db import transaction
from django.utils.translation import gettext as _

from knowledge.models import Pin
from knowledge.queries.guide.compose import folder_of
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.redaction import redact
from reviews.models import Repository, Subject
from reviews.services import audit
from reviews.services.changes import announce
from reviews.services.locks import lock_rows

MAX_CHARS = 20_000


@transaction.atomic
def add(repo: Repository, folder: str, text: str, actor: str) -> Pin:
    """Add a note to a folder's guide. Safe to call twice: a duplicate returns the existing note."""
    if not 0 < len(text.strip()) <= MAX_CHARS:
        raise UserError(_("A note has 1 to %d characters.") % MAX_CHARS)
    words = redact(storable(text.strip().replace("\r\n", "\n")))
    lock_rows(repo)
    note = {"repo": repo, "folder": folder_of(folder), "text": words}
    if twin := Pin.objects.filter(**note).first():
        return twin
    pin = Pin.objects.create(**note, author=actor)
    _changed(pin, actor, "note.pin")
    return pin


@transaction.atomic
def remove(pin: Pin, actor: str) -> None:
    _changed(pin, actor, "note.remove")
    pin.delete()


def _changed(pin: Pin, actor: str, action: str) -> None:
    announce(pin.repo_id, Subject.PIN, [str(pin.pk)])
    audit.log(actor, action, pin.text, pin.repo)
