"""The page that stops comments like one finding: a mute made from it, with its back-test."""

from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from reviews.domain.findings.identity import short_id
from reviews.domain.policy.likeness import opening_of
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import literal_glob
from reviews.formats.config import yaml_text
from reviews.models import Finding
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.replay import Group, Selection, selected, with_findings
from reviews.services.policy import drafts
from reviews.web.access import maintainers_post
from reviews.web.actions import actor_of, reporting_errors, url_for
from reviews.web.backtest.subjects import mute_alone, mute_subject
from reviews.web.history.findings import finding_or_404
from reviews.web.tuning.forms import MuteForm

MATCHES_SHOWN = 10


class Start(NamedTuple):
    """A mute that covers the finding, for a person to start from."""

    label: str
    fields: dict[str, str]

    @property
    def query(self) -> str:
        return urlencode(self.fields)


def _starts(finding: Finding) -> list[Start]:
    """The narrowest first."""
    by, folder = {"reviewer": finding.reviewer}, str(PurePosixPath(finding.path).parent)
    starts = [Start(_("The same rule"), by | {"rule": finding.rule})] if finding.rule else []
    starts.append(Start(_("Much the same words"), by | {"like": opening_of(finding.message)}))
    kind = by | {"category": finding.category}
    if folder != ".":
        paths = f"{literal_glob(folder)}/**"
        starts.append(Start(_("This category in this folder"), kind | {"paths": paths}))
    return [*starts, Start(_("This category everywhere"), kind)]


def _typed(form: MuteForm) -> dict[str, str]:
    return {name: form.data[name] for name in form.fields if form.data.get(name)}


@maintainers_post
def page(request: HttpRequest, finding_id: str) -> HttpResponse:
    finding = finding_or_404(finding_id)
    starts = _starts(finding)
    given = request.POST if request.method == "POST" else request.GET
    form = MuteForm(given if given.keys() & MuteForm.base_fields.keys() else starts[0].fields)
    mute = form.value() if form.is_valid() else {}
    if not mute and not form.errors:
        form.add_error(None, _("Fill in at least one field."))
    if request.method == "POST" and mute:
        return _send(request, finding, mute) or redirect(
            f"{request.path}?{urlencode(_typed(form))}"
        )
    context = {
        "finding": finding,
        "repo": finding.repo,
        "form": form,
        "starts": [(start, start.fields == _typed(form)) for start in starts],
    }
    if mute:
        context |= _tried(finding, mute)
        context["overriding"] = urlencode(_typed(form) | {"override_keep": "on"})
    return render(request, "reviews/backtest/stop.html", context)


def _tried(finding: Finding, mute: Data) -> dict[str, Any]:
    drafted = drafts.drafted_policy(finding.repo).noise_filter
    rules = mute_alone(drafted, mute)
    facts = [Facts._make(getattr(finding, name) for name in Facts._fields)]
    overriding = mute_alone(drafted, mute | {"override_keep": True})
    held = selected(finding.repo, rules, Selection(Group.HELD))
    return {
        "backtest": backtest(finding.repo, rules),
        "matches": [one for one, _ in with_findings(dict(islice(held.items(), MATCHES_SHOWN)))],
        "subject": mute_subject(finding.repo, mute),
        "yaml": yaml_text.dump({"noise_filter": {"mute": [mute]}}),
        "tested": short_id(mute),
        "is_stopped": any(Sieve(rules).reasons(facts)),
        "is_matched": any(Sieve(overriding).reasons(facts)),
        "held_already": Sieve(drafted).reasons(facts)[0],
        "is_in_draft": rules.mute[0] in drafted.mute,
    }


def _send(request: HttpRequest, finding: Finding, mute: Data) -> HttpResponse | None:
    """Only a mute whose back-test the person has seen goes into the draft."""
    if "add" not in request.POST:
        return None
    if request.POST.get("tested") != short_id(mute):
        said = _(
            "You changed the rule, so here is its back-test. Press the button again to add it."
        )
        messages.info(request, said)
        return None
    with reporting_errors(request):
        drafts.add_to_draft(finding.repo, {"noise_filter": {"mute": [mute]}}, actor_of(request))
        said = _("The rule is in the draft. Save it as a version and publish it to make it live.")
        messages.success(request, said)
        return redirect(url_for("policy", finding.repo, sheet="filter"))
    return None
