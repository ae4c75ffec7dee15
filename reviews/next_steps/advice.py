"""Choose the one step that would help a person most, given what they may change."""

from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from reviews.domain.outcomes.rates import Tally
from reviews.models import Repository
from reviews.next_steps.checklist import ENOUGH_VERDICTS, Step, checklist, publishing_step
from reviews.next_steps.progress import Progress, furthest_along
from reviews.web.actions import url_for
from reviews.web.labels import label_of

# A category needs this many noisy findings before it is worth another rule.
WORTH_A_RULE = 10


@dataclass(frozen=True)
class Advice:
    """What the overview ends with."""

    next: Step
    repo: Repository | None = None
    """The repository that the checklist is about."""
    checklist: list[Step] = field(default_factory=list)
    is_enforced: bool = False

    @property
    def steps_done(self) -> int:
        return sum(step.is_done for step in self.checklist)


def advice_for(maintained: QuerySet[Repository], scope_query: str = "") -> Advice:
    """`maintained` has those of the selected repositories whose policy the person may change."""
    repo = furthest_along(maintained)
    if repo is None:
        return Advice(_for_a_reader(scope_query))
    progress = Progress(repo)
    steps = checklist(progress)
    if progress.is_live and progress.superseded:
        return Advice(publishing_step(progress), repo, steps, progress.is_enforced)
    if progress.is_enforced:
        return Advice(_after_the_checklist(progress), repo, steps, is_enforced=True)
    waiting = [step for step in steps if not step.is_done]
    if progress.has_rules and progress.findings.findings:
        # Someone who has chosen rules already should not be sent back to collect verdicts.
        waiting = [step for step in steps[-2:] if not step.is_done]
    return Advice(waiting[0], repo, steps)


def _for_a_reader(scope_query: str) -> Step:
    return Step(
        _("Read the guide"),
        why=_("It lists the team's written rules, and what its reviews usually ask for."),
        button=_("Open the guide"),
        url=reverse("guide") + scope_query,
    )


def _after_the_checklist(progress: Progress) -> Step:
    """Only findings since the policy went live count, so noise that it has cut is not named."""
    repo, categories = progress.repo, progress.categories_since_going_live()
    noisy = [one for one in categories if 2 * one.noise.count > one.decided]
    noisiest = max(noisy, key=lambda one: one.noise.count, default=None)
    if noisiest and noisiest.noise.count >= WORTH_A_RULE:
        why = _(
            "Since the policy went live, %(n)s findings in the category “%(category)s” were "
            "ignored or wrong."
        ) % {"n": f"{noisiest.noise.count:,}", "category": label_of(noisiest.key)}
        url = url_for("suggestions", repo)
        return Step(_("Cut more noise"), False, why, _("See suggestions"), url)
    total = Tally.sum(categories)
    still_open = total.findings - total.decided
    if still_open >= max(ENOUGH_VERDICTS, total.decided):
        why = _("%(n)s findings have arrived since the policy went live and have no verdict yet.")
        why %= {"n": f"{still_open:,}"}
        return Step(_("Give verdicts"), False, why, _("Go to Triage"), url_for("triage", repo))
    why = _("As new pull requests are reviewed, Effects shows whether each rule's comments stop.")
    url = url_for("effects", repo)
    return Step(_("Check that the rules work"), False, why, _("Go to Effects"), url)
