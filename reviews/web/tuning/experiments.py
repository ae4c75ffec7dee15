"""Try a prompt on past changes before publishing it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.domain.policy.modes import known_modes
from reviews.drafting.present import prompt_in
from reviews.formats.config import policy_file
from reviews.models import Experiment, Novelty, Repository
from reviews.queries.policy.versions import versions_of
from reviews.services.experiments import judging, running, sampling
from reviews.services.policy.spreading import reach
from reviews.web.access import maintainers_post
from reviews.web.actions import actor_of, back, scoped_repository
from reviews.web.changes.undo import offer_action, offer_undo
from reviews.web.fields import CATEGORIES
from reviews.web.labels import label_of
from reviews.web.listing import PAGE_SIZE
from reviews.web.tuning.experiment_results import results_of

VERSIONS_OFFERED = 20


class ExperimentForm(forms.Form):
    first = forms.TypedChoiceField(label=_("Version A"), coerce=int)
    first_mode = forms.ChoiceField(label=_("Mode A"))
    second = forms.TypedChoiceField(label=_("Version B"), coerce=int)
    second_mode = forms.ChoiceField(label=_("Mode B"))
    category = forms.ChoiceField(
        label=_("Category"), choices=[("", _("All")), *CATEGORIES], required=False
    )
    size = forms.IntegerField(
        label=_("Number of past changes"), min_value=1, max_value=sampling.MAX_SAMPLES, initial=20
    )

    def __init__(self, repo: Repository, data: Any) -> None:
        self.versions = {v.pk: v for v in versions_of(repo)[:VERSIONS_OFFERED]}
        policies = [policy_file.parse(version.text) for version in self.versions.values()]
        usual = next((policy.default_mode for policy in policies), None) or "balanced"
        initial = dict(zip(("second", "first"), self.versions, strict=False))
        super().__init__(data, initial={"first_mode": usual, "second_mode": usual} | initial)
        fields: dict[str, Any] = self.fields
        modes = {name: name for policy in policies for name in known_modes(policy)}
        for side in "first", "second":
            fields[side].choices = [(pk, f"{v} {v.note[:40]}") for pk, v in self.versions.items()]
            fields[f"{side}_mode"].choices = modes


@maintainers_post
def index(request: HttpRequest) -> HttpResponse:
    reach(repo := scoped_repository(request))
    form = ExperimentForm(repo, request.POST or None) if repo else None
    if repo and form and form.is_valid():
        given = dict(form.cleaned_data)
        size = given.pop("size")
        given |= {side: form.versions[given[side]] for side in ("first", "second")}
        try:
            return redirect(
                sampling.prepare(Experiment(repo=repo, author=actor_of(request), **given), size)
            )
        except UserError as error:
            form.add_error(None, str(error))
    rows = (repo.experiments if repo else Experiment.objects).select_related(
        "repo", "first", "second"
    )
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reviews/experiments/list.html", {"form": form, "page": page})


@maintainers_post
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    if request.method != "POST":
        context: dict[str, Any] = {"experiment": experiment, "repo": experiment.repo}
        if experiment.policies:
            context["drafted_prompt"] = prompt_in(experiment.policies[1], experiment.category)
        context |= results_of(experiment, request.GET)
        return render(request, "reviews/experiments/detail.html", context)
    if "verdict" in request.POST:
        anchor = _judge(request, experiment)
        response = back(request, request.get_full_path())
        response["Location"] += anchor
        return response
    if "start" in request.POST and not running.start(experiment, actor_of(request)):
        messages.info(request, _("The experiment is already running, or has nothing left to run."))
    if "cancel" in request.POST and not running.cancel(experiment, actor_of(request)):
        messages.info(request, _("The experiment had already stopped."))
    return redirect(experiment)


def _judge(request: HttpRequest, experiment: Experiment) -> str:
    """Record a verdict on a new finding, add a message, and return the finding's anchor."""
    id, _colon, word = request.POST["verdict"].partition(":")
    rows = Novelty.objects.filter(sample__experiment=experiment)
    novelty = rows.filter(pk=id[:18]).first() if id.isdecimal() else None
    if not novelty or not (outcome := outcome_of(word)):
        messages.error(
            request, _("This experiment has no such finding or verdict. Nothing changed.")
        )
        return ""
    url, seen = experiment.get_absolute_url(), outcome_of(request.POST.get("seen", ""))
    try:
        before = judging.judge(novelty, outcome, actor_of(request), seen)
    except judging.DecidedMeanwhile as clash:
        theirs = clash.novelty
        said = _("%(person)s marked %(place)s as “%(verdict)s” first, so nothing was changed.")
        text = said % _described(theirs, Outcome(theirs.outcome))
        wish = {"verdict": f"{novelty.pk}:{outcome}", "seen": theirs.outcome}
        offer_action(request, text, str(_("Use my verdict")), url, **wish)
    else:
        facts = _described(novelty, outcome)
        if before == outcome:
            messages.info(request, _("%(place)s was already marked as “%(verdict)s”.") % facts)
        else:
            text = _("Marked %(place)s as “%(verdict)s”.") % facts
            offer_undo(request, text, url, verdict=f"{novelty.pk}:{before}", seen=outcome)
    return f"#new-{novelty.pk}"


def _described(novelty: Novelty, outcome: Outcome) -> dict[str, object]:
    person = novelty.decided_by or _("Someone")
    return {"person": person, "place": novelty.place, "verdict": label_of(outcome)}
