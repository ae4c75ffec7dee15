"""Plan an experiment that compares the policy with and without a drafted prompt."""

from collections.abc import Iterator
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import REJECTED
from reviews.domain.review.reviewers import Setup
from reviews.drafting.examples import MOST_KEPT_BACK, unseen
from reviews.drafting.guidance import Example
from reviews.drafting.models import PromptDraft
from reviews.drafting.present import as_part, present_policy, prompt_in
from reviews.formats.config import policy_file
from reviews.models import Experiment, Finding, Repository, Sample
from reviews.queries.policy.drafts import with_part
from reviews.reviewing.operator_file import read_setup
from reviews.services import audit
from reviews.services.experiments import running, sampling

MOST_CHANGES = 30


def plan_experiment(draft: PromptDraft, actor: str) -> Experiment:
    """Create the draft's experiment, with its sample and cost estimate.

    No policy version is saved, and no model is called until someone starts the experiment.
    """
    repo, present, setup = draft.repo, present_policy(draft.repo), read_setup()
    if draft.state != PromptDraft.State.READY:
        raise UserError(_("This draft has not been written yet."))
    if draft.text == prompt_in(present, draft.category):
        raise UserError(
            _("The text is the same as the present prompt, so there is nothing to try.")
        )
    if draft.experiment and draft.experiment.policies[0] == present:
        return draft.experiment
    mode = policy_file.parse(present).default_mode or "balanced"
    experiment = Experiment(
        repo=repo,
        policies=[present, with_part(present, as_part(draft.category, draft.text))],
        first_mode=mode,
        second_mode=mode,
        category=draft.category,
        author=actor,
    )
    sampling.check_reviewers(experiment, setup)
    others = unseen(repo, draft.category, [Example(**example) for example in draft.examples])
    if not (samples := _samples(repo, others, setup)):
        raise UserError(
            _(
                "There are too few examples to try this draft on. An experiment needs pull "
                "requests that the draft was not written from. Each must have verdicts in this "
                "category, and its commit must be in git."
            )
        )
    sampling.save_planned(experiment, samples, setup)
    as_read = {"pk": draft.pk, "revision": draft.revision, "experiment": draft.experiment}
    with transaction.atomic():
        if PromptDraft.objects.filter(**as_read).update(experiment=experiment):
            if draft.experiment:
                running.cancel(draft.experiment, actor)
            audit.log(actor, "prompt.try", f"{draft}, in experiment {experiment.pk}", repo)
            draft.experiment = experiment
            return experiment
    experiment.delete()
    raise UserError(_("Someone changed or tried this draft just now. Look at it again."))


def _samples(repo: Repository, others: QuerySet[Finding], setup: Setup) -> list[Sample]:
    """Pick the changes to review. Those with a refusal come first, as the draft targets them."""
    taken: set[int | str] = set()

    def fresh(among: QuerySet[Finding]) -> Iterator[Sample]:
        # Two commits of one pull request would count as two independent results.
        for sample, pull in sampling.drawn(repo, setup, among):
            if not {pull, sample.commit} & taken:
                taken.update([pull or sample.commit, sample.commit])
                yield sample

    disputed = others.filter(commit__in=others.filter(outcome__in=REJECTED).values("commit"))
    first = list(islice(fresh(disputed), MOST_KEPT_BACK))
    return [*first, *islice(fresh(others), MOST_CHANGES - len(first))]
