"""Accept the offer to import a repository's config files, or dismiss it. Nothing is pushed."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.adoption.found import labels_of
from reviews.adoption.models import OfferAnswer
from reviews.adoption.offer import Offer, read_offered
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.models import PolicyVersion, Repository
from reviews.services import audit
from reviews.services.policy import drafts
from reviews.services.policy.change import PolicyChange, changing


class StaleOffer(UserError):
    """The files or the policy have changed since the person saw the preview."""


class Adopted(NamedTuple):
    """The result of `adopt`. `version` is None unless a new version was saved."""

    offer: Offer
    version: PolicyVersion | None

    @property
    def outcome(self) -> str:
        offer = self.offer
        if self.version:
            said = [_("Saved as version %d.") % self.version.number]
        elif offer.adds_settings:
            said = [_("Added to the draft.")]
        elif offer.files.imported.said:
            said = [_("The policy has all of this already.")]
        else:
            said = [_("The files have no settings that a policy can use.")]
        if offer.new_targets:
            ticked = _("Publishing will now also update the files of %s. Nothing has been pushed.")
            said.append(ticked % ", ".join(offer.new_reviewers))
        return " ".join(said)

    def as_json(self) -> dict[str, Any]:
        version = self.version.number if self.version else None
        return self.offer.as_json() | {"changed": self.offer.changes_something, "version": version}


def adopt(
    repo: Repository, actor: str, chosen: Collection[str] | None = None, shown: str | None = None
) -> Adopted:
    """Import the files as the first version, or into the draft, and choose their reviewers.

    `shown` is the ID of the offer that the person saw. Safe to repeat.
    """
    files = read_offered(repo, chosen)
    paths = ", ".join(file.path for file in files.imported.files)
    if not paths:
        raise UserError(_("No file that can be read was chosen, so nothing was saved."))

    def record() -> None:
        answer = {"actor": actor[:MAX_NAME_CHARS], "is_adopted": True, "at": timezone.now()}
        OfferAnswer.objects.update_or_create(repo=repo, defaults=answer)
        audit.log(actor, "policy.adopt", paths, repo)

    def work(change: PolicyChange) -> Adopted:
        offer, version = Offer(repo, files, change), None
        if offer.problem:
            raise UserError(offer.problem)
        if not offer.changes_something:
            return Adopted(offer, None)
        if shown not in (None, offer.id):
            raise StaleOffer(
                _(
                    "Nothing was saved, because the files or the policy changed after your "
                    "preview. Look at it again."
                )
            )
        if offer.adds_settings and offer.is_for_draft:
            drafts.add_part(change, files.imported.onto, actor)
        elif offer.adds_settings:
            reviewers = ", ".join(labels_of(file.target for file in files.imported.files))
            note = f"Start from the files of {reviewers}"
            version = change.add_over_base(offer.start.edited(offer.text), actor, note)
        change.tuning.targets = offer.targets
        change.on_write.append(record)
        return Adopted(offer, version)

    return changing(repo, work)


@transaction.atomic
def set_dismissed(repo: Repository, is_dismissed: bool, actor: str) -> None:
    """Hide the offer from pages and commands, or show it again. A hidden one can still be used."""
    if is_dismissed:
        fields = {"actor": actor[:MAX_NAME_CHARS]}
        has_changed = OfferAnswer.objects.get_or_create(repo=repo, defaults=fields)[1]
    else:
        has_changed = bool(repo.offer_answers.filter(is_adopted=False).delete()[0])
    if has_changed:
        audit.log(actor, "policy.dismiss_offer", is_dismissed, repo)
