"""Say in sentences what a change to an upload or a repository does."""

from collections.abc import Sequence

from django.apps import apps
from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from reviews.domain.findings.uploads import Correction, Effects
from reviews.models import Finding, Repository
from reviews.queries.removals import links_of, manual_verdicts_of
from reviews.services.collect.amend.uploads import outcome_of
from reviews.web.changes.edits import LOADED
from reviews.web.changes.undo import offer_undo
from reviews.web.sources.forms import CorrectionForm


def sentences_of(effects: Effects) -> list[str]:
    """Describe an amendment's effects, in words that suit both a preview and a result."""
    losses = [
        (_("Findings deleted: %s."), effects.findings_removed),
        (_("Manual verdicts deleted with them: %s."), effects.manual_verdicts_removed),
        (_("Links to tickets, errors, decisions or patterns deleted: %s."), effects.links_removed),
    ]
    others = [
        (_("Findings kept, with their manual verdicts and links: %s."), effects.findings_kept),
        (_("Of those, with changed details: %s."), effects.findings_changed),
        (_("Findings merged into others, which take their verdicts: %s."), effects.findings_merged),
        (_("Findings that now count separately: %s."), effects.findings_added),
        (_("Runs deleted: %s."), effects.runs_removed),
        (_("Comments deleted: %s."), effects.comments_removed),
    ]
    # When findings are deleted, a count of 0 verdicts or links is worth stating too.
    shown = [(text, count) for text, count in losses if count or effects.findings_removed]
    shown += [(text, count) for text, count in others if count]
    said = [text % f"{count:,}" for text, count in shown]
    return said or [_("No finding is affected.")]


def tell_of_correction(request: HttpRequest, repo: Repository, done: Correction) -> None:
    if done.waiting:
        messages.info(request, outcome_of(done))
        return
    if not done.changed:
        messages.info(request, _("The upload has these details already, so nothing changed."))
        return
    said = [outcome_of(done), *sentences_of(done.effects)]
    if done.joined:
        messages.success(request, " ".join(said))
        return
    before = {name: str(value or "") for name, value in done.before}
    # As if typed into the upload's form now, so that the undo spares a colleague's later change.
    loaded = CorrectionForm(initial=done.after.model_dump())[LOADED].initial
    url = reverse("source-file", args=[repo.name, done.upload])
    offer_undo(request, " ".join(said), url, **before, **{LOADED: loaded})


def losses_of(repos: Sequence[Repository]) -> list[str]:
    """What deleting these repositories takes with it."""
    findings = Finding.objects.filter(repo__in=repos)
    effects = Effects(
        findings_removed=findings.count(),
        manual_verdicts_removed=manual_verdicts_of(findings),
        links_removed=links_of(findings),
    )
    # By name, because this app cannot import those that build on it.
    others = [
        (text, apps.get_model(model)._default_manager.filter(repo__in=repos).count())
        for text, model in (
            (_("Stored reports and other files deleted: %s."), "reviews.Artifact"),
            (_("Policy versions deleted: %s."), "reviews.PolicyVersion"),
            (_("Experiments deleted: %s."), "reviews.Experiment"),
            (_("Decisions deleted: %s."), "knowledge.Decision"),
            (_("Notes in the guide deleted: %s."), "knowledge.Pin"),
            (_("Edits to the guide deleted: %s."), "knowledge.GuideEdit"),
            (_("CI tokens that stop working: %s."), "accounts.Token"),
        )
    ]
    return [*sentences_of(effects), *(text % f"{count:,}" for text, count in others if count)]


def consequences_of_moving(repo: Repository, source: str, keeps_token: bool) -> list[str]:
    """What follows when a repository is pointed at another git source, or at none."""
    kept = _("Findings kept, with all their verdicts: %s.") % f"{repo.findings.count():,}"
    commits = f"{repo.commits.count():,}"
    if not source:
        said = [kept, _("Commits kept, though no new ones are read: %s.") % commits]
    else:
        said = [
            kept,
            _("Commits that are no longer counted, unless the new source has them too: %s.")
            % commits,
            _(
                "Open findings are compared with the new source's code and pull request numbers. "
                "If it is another project, add it as a new repository instead."
            ),
        ]
    if repo.sealed_token and not keeps_token:
        said.append(_("The stored token is forgotten, so that it is not sent to another host."))
    if repo.forge_id:
        said.append(_("Review threads still come from %s.") % repo.project)
    return said
