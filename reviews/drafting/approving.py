"""Copy an approved prompt into the policy's draft, and undo that."""

from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.drafting.models import PromptDraft
from reviews.drafting.present import as_part, present_prompt, prompt_in
from reviews.services import audit
from reviews.services.policy import drafts
from reviews.services.policy.change import PolicyChange, changing


def mark_of(prompt: str) -> str:
    """A hash of the present prompt, which the form sends back to show what the person saw."""
    return digest(prompt)


def approve(draft: PromptDraft, shown: str, actor: str) -> bool:
    """Put the draft's text into the policy's draft. Returns False if it is already there.

    `shown` is the `mark_of` the prompt that the person saw. If that has changed, nothing is
    replaced.
    """
    if not draft.text:
        raise UserError(_("The text is empty, so there is nothing to approve."))

    def record(replaced: str) -> None:
        as_read = PromptDraft.objects.filter(pk=draft.pk, revision=draft.revision)
        as_read.update(approved_by=actor, replaced=replaced)
        audit.log(actor, "prompt.approve", f"{draft}: {draft.text}", draft.repo)

    def work(change: PolicyChange) -> bool:
        present = prompt_in(change.draft().layers.text, draft.category)
        if present == draft.text:
            return False
        if mark_of(present) != shown:
            raise UserError(
                _(
                    "The category's prompt changed after you opened this page, so nothing was "
                    "approved. The comparison below shows what your text would replace."
                )
            )
        drafts.add_part(change, as_part(draft.category, draft.text), actor)
        change.on_write.append(lambda: record(present))
        return True

    return changing(draft.repo, work)


def take_back(draft: PromptDraft, actor: str) -> None:
    """Undo an approval, unless the category's prompt has been edited since."""
    if not draft.approved_by or present_prompt(draft.repo, draft.category) != draft.text:
        raise UserError(_("The prompt has changed since it was approved, so nothing was undone."))
    if draft.replaced:
        drafts.add_to_draft(draft.repo, as_part(draft.category, draft.replaced), actor)
    else:
        drafts.reset_to_base(draft.repo, ("prompts", "categories", draft.category), actor)
    PromptDraft.objects.filter(pk=draft.pk).update(approved_by="")
    audit.log(actor, "prompt.undo", draft, draft.repo)
