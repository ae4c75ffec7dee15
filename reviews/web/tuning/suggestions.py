"""The Suggestions page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.tentative.records import Tentative
from reviews.formats.config import policy_file, yaml_text
from reviews.models import Finding, Repository
from reviews.queries.findings import MOST_IDS, all_findings
from reviews.queries.policy.suggestions import Advice, Entry
from reviews.queries.policy.versions import current_text
from reviews.services.policy import drafts
from reviews.web.access import maintainers_post
from reviews.web.actions import actor_of, reporting_errors, scoped_repository, url_for

LOST_SHOWN = 3


@never_cache
@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    advice = Advice(repo, drafts.drafted_policy(repo), policy_file.parse(current_text(repo)))
    if request.method == "POST":
        with reporting_errors(request):
            return _add(request, advice)
    cards = [_card(repo, entry) for entry in advice.entries(with_tentative=True)]
    context = {
        "repo": repo,
        "advice": advice,
        "proven": cards[: len(advice.proven)],
        "tentative": cards[len(advice.proven) :],
    }
    return render(request, "reviews/tuning/suggestions.html", context)


def _add(request: HttpRequest, advice: Advice) -> HttpResponse:
    offered = {one.id: one for one in (*advice.proven, *advice.tentative)}
    if not (chosen := offered.get(request.POST.get("id", ""))):
        raise UserError(_("The draft already has that suggestion, or the verdicts have changed."))
    drafts.add_to_draft(advice.repo, chosen.change, actor_of(request))
    sheet = "prompts" if "prompts" in chosen.change else "filter"
    said = _("Added to the draft.")
    if sheet == "filter":
        said += " " + _("The back-test below counts all the draft's rules, not only this one.")
    messages.success(request, said)
    return redirect(url_for("policy", advice.repo, sheet=sheet))


def _card(repo: Repository | None, entry: Entry) -> dict[str, Any]:
    found = entry.suggestion
    card = {"entry": entry, "yaml": yaml_text.dump(found.change), "examples": _rows(found.examples)}
    if not isinstance(found, Tentative):
        return card

    def listed(page: str, ids: list[str]) -> str:
        """A link to these findings. A URL has room for only the newest of a long list."""
        return url_for(page, repo, ids=",".join(ids[:MOST_IDS])) if ids else ""

    seen = found.evidence
    lost = [*dict.fromkeys(seen.protected_accepted + seen.findings[Outcome.ACCEPTED])]
    is_local = not repo and seen.repositories == 1 and Repository.objects.count() > 1
    only_in = next((row.repo.name for row in _rows(found.examples[:1])), "") if is_local else ""
    return card | {
        "outcomes": [
            (key, len(ids), listed("findings", ids)) for key, ids in seen.findings.items()
        ],
        "lost": _rows(lost[:LOST_SHOWN]) if "noise_filter" in found.change else [],
        "links": {
            "protected": listed("findings", seen.protected),
            "open": listed("triage", entry.waiting),
        },
        "only_in": only_in,
    }


def _rows(ids: list[str]) -> list[Finding]:
    found = all_findings().in_bulk(ids)
    return [found[id] for id in ids if id in found]
