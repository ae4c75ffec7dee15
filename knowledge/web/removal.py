"""What deleting a decision or a pattern does to the policies that hold it."""

from collections.abc import Iterator, Sequence

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from knowledge.services.policy_entries import Slot, is_same
from reviews.domain.policy.schema import Data


def policy_effects(slot: Slot, entry: Data, left: Data | None) -> Iterator[str]:
    """Describe the effects for the confirmation page.

    `left` is the entry that replaces it, if any.
    """
    following = slot.followers(entry)
    for copy in following:
        said = _("%s gets the earlier decision back.") if left else _("%s loses the entry too.")
        yield said % copy.place
    for copy in *slot.drafted(), *slot.saved():
        if copy not in following and not is_same(copy.entry, left):
            names = {"place": copy.place, "id": slot.id}
            yield _("%(place)s keeps the entry %(id)s until you change that policy.") % names


def warn_of(request: HttpRequest, warnings: Sequence[str]) -> None:
    if warnings:
        messages.warning(request, " ".join(warnings))
