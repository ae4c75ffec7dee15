"""Create a prompt draft, either at once or in a background job, and save people's edits."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.domain.progress import Progress
from reviews.domain.review.reviewers import Reviewer
from reviews.drafting import asking
from reviews.drafting.examples import examples_of, findings_in, to_learn_from
from reviews.drafting.guidance import guidance, with_lines
from reviews.drafting.models import PromptDraft
from reviews.drafting.present import present_prompt
from reviews.models import Job, Repository
from reviews.queries.clones import existing_clone
from reviews.services import audit, jobs
from reviews.services.experiments import running

State = PromptDraft.State
MAX_TEXT_CHARS = 10_000


class EditedMeanwhile(UserError):
    """The text is no longer the one that the person was looking at."""


def prompt_drafts() -> QuerySet[PromptDraft]:
    """All drafts, annotated with `has_job` so that `report.state_of` can spot abandoned ones."""
    waiting = Job.objects.filter(repo=OuterRef("repo"), kind=Job.Kind.DRAFT, finished_at=None)
    rows = PromptDraft.objects.select_related("repo", "experiment")
    return rows.annotate(has_job=Exists(waiting))


def request_draft(repo: Repository, category: str, writer: str, actor: str) -> PromptDraft:
    """Create a draft. With no `writer` it is ready at once, and otherwise a job writes it.

    If the same draft is already being written, that one is returned.
    """
    _check_refusals(repo, category)
    draft = PromptDraft(repo=repo, category=category, writer=writer, author=actor)
    if writer:
        draft.model = _model_of(writer)[1]
    else:
        _write(draft)
    same = repo.prompt_drafts.filter(category=category, writer=writer, state=State.WRITING)
    with transaction.atomic():
        if not (begun := same.first()):
            draft.save()
            audit.log(actor, "prompt.draft", f"{draft}, by {draft.model or 'no model'}", repo)
        if writer:
            _enqueue(repo)
    return begun or draft


@transaction.atomic
def retry(draft: PromptDraft, actor: str) -> None:
    unwritten = PromptDraft.objects.filter(pk=draft.pk).exclude(state=State.READY)
    if not unwritten.update(state=State.WRITING, error=""):
        raise UserError(_("This draft has been written already."))
    audit.log(actor, "prompt.retry", draft, draft.repo)
    _enqueue(draft.repo)


def _enqueue(repo: Repository) -> None:
    # A person is waiting, so use the bot's queue, which is meant for jobs that call a model.
    jobs.enqueue(repo, Job.Kind.DRAFT, lane=Job.Lane.REVIEW)


def write_pending(repo: Repository, progress: Progress) -> None:
    waiting = repo.prompt_drafts.filter(state=State.WRITING)
    while draft := waiting.order_by("id").first():
        progress("Drafting a prompt")
        row = waiting.filter(pk=draft.pk)
        try:
            _write(draft)
        except UserError as error:
            row.update(state=State.FAILED, error=storable(str(error)))
        except Exception:
            row.update(state=State.FAILED, error="The server failed. Its log says why.")
            raise
        else:
            filled = "state", "model", "examples", "based_on", "written", "text"
            row.update(**{name: getattr(draft, name) for name in filled})


def _write(draft: PromptDraft) -> None:
    """Fill in the draft. The new lines are added to the present prompt, which is kept whole."""
    repo, category = draft.repo, draft.category
    _check_refusals(repo, category)
    can_be_tried = bool(existing_clone(repo)) and asking.can_review()
    findings = to_learn_from(repo, category, keeps_back=can_be_tried)
    examples, draft.based_on = examples_of(findings), present_prompt(repo, category)
    if draft.writer:
        writer, draft.model = _model_of(draft.writer)
        pairs = list(zip(findings, examples, strict=True))
        packet, examples = asking.question(category, draft.based_on, pairs)
        draft.written = asking.rules_from(writer, draft.model, packet)
    else:
        draft.written = guidance(examples)
    draft.examples = [asdict(example) for example in examples]
    draft.text, draft.state = with_lines(draft.based_on, draft.written), State.READY


def _check_refusals(repo: Repository, category: str) -> None:
    if not findings_in(repo, category).filter(outcome__in=REJECTED).exists():
        said = _(
            "Nobody in %(repo)s has refused an AI reviewer's finding in the category "
            "%(category)s, so there is nothing to write from."
        )
        raise UserError(said % {"repo": repo, "category": category})


def _model_of(name: str) -> tuple[Reviewer, str]:
    if not (writer := (known := asking.writers()).get(name)):
        said = _("No model named “%(name)s” is enabled on this server. Enabled: %(known)s.")
        raise UserError(said % {"name": name, "known": ", ".join(known) or _("none")})
    return writer, (writer.model or name)[:MAX_NAME_CHARS]


@transaction.atomic
def edit(draft: PromptDraft, text: str, revision: int, actor: str) -> PromptDraft:
    """Save a new text, unless someone else has changed it since `revision`.

    The experiment is cancelled and the approval is cleared, because both were about the old text.
    """
    text = "\n".join(storable(text).splitlines()).strip()
    stored = PromptDraft.objects.select_for_update().get(pk=draft.pk)
    if stored.state != State.READY:
        raise UserError(_("This draft has not been written yet."))
    if text == stored.text:
        return stored
    if len(text) > MAX_TEXT_CHARS:
        raise UserError(_("A prompt draft has at most 10,000 characters."))
    if revision != stored.revision:
        said = _("%(name)s changed this text after you opened it, so yours was not saved.")
        raise EditedMeanwhile(said % {"name": stored.edited_by or _("Someone")})
    if stored.experiment:
        running.cancel(stored.experiment, actor)
    stored.text, stored.revision, stored.edited_by = text, revision + 1, actor
    stored.experiment, stored.approved_by = None, ""
    stored.save()
    audit.log(actor, "prompt.edit", stored, stored.repo)
    return stored
