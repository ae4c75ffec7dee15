"""The buttons that load and remove the sample."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ocr_web.sample import loading
from reviews.domain.access import Role
from reviews.models import Job, Repository
from reviews.services import jobs
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.changes.preview import preview
from reviews.web.sources.wording import losses_of


@requires(Role.ADMIN)
@require_POST
def load(request: HttpRequest) -> HttpResponse:
    with reporting_errors(request):
        for repo in loading.load(actor_of(request)):
            jobs.enqueue(repo, Job.Kind.SYNC)
        messages.success(request, _("The sample was loaded. Its verdicts follow in a moment."))
    return redirect("overview")


@requires(Role.ADMIN)
def remove(request: HttpRequest) -> HttpResponse:
    repos = list(Repository.objects.filter(is_sample=True))
    if request.method != "POST":
        if not repos:
            messages.info(request, _("The sample is not loaded."))
            return redirect("sources")
        effects = [
            _("Repositories deleted, with anything that you added to them: %s.")
            % ", ".join(repo.name for repo in repos),
            *losses_of(repos),
            _("The sample's error and Jira connection go too. Other repositories are left alone."),
        ]
        question, button = _("Remove the sample?"), _("Remove the sample")
        return preview(request, question, effects, button, reverse("overview"))
    loading.remove(actor_of(request))
    messages.success(request, _("The sample was removed."))
    return redirect("overview")
