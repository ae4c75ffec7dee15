"""Tell an admin what a save did."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from ocr_web.accounts.wording import listed


def naming(sentence: str, names: Iterable[object]) -> list[str]:
    """The sentence with these names in it, or nothing if there are none."""
    text = listed(map(str, names))
    return [sentence % text] if text else []


def report(request: HttpRequest, sentences: list[str]) -> None:
    if sentences:
        messages.success(request, " ".join(sentences))
    else:
        messages.info(request, _("Nothing was changed."))
