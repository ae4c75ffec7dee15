"""Build the message that tells an admin what a save changed."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from ocr_web.accounts.wording import listed


def naming(sentence: str, names: Iterable[object]) -> list[str]:
    """Return a list with the sentence filled in with these names, or an empty list for no names."""
    text = listed(map(str, names))
    return [sentence % text] if text else []


def report(request: HttpRequest, sentences: list[str]) -> None:
    if sentences:
        messages.success(request, " ".join(sentences))
    else:
        messages.info(request, _("Nothing was changed."))
