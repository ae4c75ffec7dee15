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
from reviews.domain.policy.noise import Sieve
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import literal_glob
from reviews.domain.wording import one_line
from reviews.formats.config import yaml_text
from reviews.models import Finding
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.examples import OFFERED, facts_of
from reviews.queries.policy.replay import Group, Selection, selected, with_findings
from reviews.services.policy import drafts
from reviews.web.access import maintainers_post
from reviews.web.actions import actor_of, reporting_errors, url_for
from reviews.web.backtest.subjects import mute_alone, mute_subject, with_examples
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
    """The ready-made mutes that the page offers for a finding, the narrowest first."""
    by, folder = {"reviewer": finding.reviewer}, str(PurePosixPath(finding.path).parent)
    starts = [Start(_("The same rule"), by | {"rule": finding.rule})] if finding.rule else []
    starts.append(Start(_("Similar wording"), by | {"like": opening_of(finding.message)}))
    kind = by | {"category": finding.category}
    if folder != ".":
        paths = f"{literal_glob(folder)}/**"
        starts.append(Start(_("This category in this folder"), kind | {"paths": paths}))
    return [*starts, Start(_("This category everywhere"), kind)]


def _typed(form: MuteForm) -> dict[str, str]:
    return {name: form.data[name] for name in form.fields if form.data.get(name)}


def _ticked(examples: list[str], mute: Data) -> list[str]:
    """The other wordings that the person ticked. They apply only to a mute that has `like`."""
    if "like" not in mute:
        return []
    openings = dict.fromkeys(one_line(opening_of(text)).strip() for text in examples[:OFFERED])
    return [opening for opening in openings if opening not in ("", mute["like"])]


@maintainers_post
def page(request: HttpRequest, finding_id: str) -> HttpResponse:
    finding = finding_or_404(finding_id)
    starts = _starts(finding)
    given = request.POST if request.method == "POST" else request.GET
    form = MuteForm(given if given.keys() & MuteForm.base_fields.keys() else starts[0].fields)
    mute = form.value() if form.is_valid() else {}
    if not mute and not form.errors:
        form.add_error(None, _("Fill in at least one field."))
    also = _ticked(given.getlist("also"), mute)
    query = urlencode({**_typed(form), "also": also}, doseq=True)
    if request.method == "POST" and mute:
        return _send(request, finding, mute, also) or redirect(f"{request.path}?{query}")
    context = {
        "finding": finding,
        "repo": finding.repo,
        "form": form,
        "starts": [(start, start.fields == _typed(form)) for start in starts],
    }
    if mute:
        context |= _tried(finding, mute, also)
        context["overriding"] = f"{query}&override_keep=on"
    return render(request, "reviews/backtest/stop.html", context)


def _tried(finding: Finding, mute: Data, also: list[str]) -> dict[str, Any]:
    drafted = drafts.drafted_policy(finding.repo).noise_filter
    rules = mute_alone(drafted, mute, also)
    facts = facts_of([finding])
    overriding = mute_alone(drafted, mute | {"override_keep": True}, also)
    held = selected(finding.repo, rules, Selection(Group.HELD))
    return {
        "backtest": backtest(finding.repo, rules),
        "matches": [one for one, _ in with_findings(dict(islice(held.items(), MATCHES_SHOWN)))],
        "subject": mute_subject(finding.repo, mute, also),
        "yaml": yaml_text.dump(_addition(mute, also)),
        "tested": short_id(_addition(mute, also)),
        "mute": mute,
        "rules": rules,
        "drafted": drafted,
        "is_stopped": any(Sieve(rules).reasons(facts)),
        "is_matched": any(Sieve(overriding).reasons(facts)),
        "held_already": Sieve(drafted).reasons(facts)[0],
        "is_in_draft": all(one in drafted.mute for one in rules.mute),
    }


def _addition(mute: Data, also: list[str]) -> Data:
    return {"noise_filter": {"mute": with_examples(mute, also)}}


def _send(
    request: HttpRequest, finding: Finding, mute: Data, also: list[str]
) -> HttpResponse | None:
    """Add the mute to the draft, if the person pressed Add and has seen this mute's back-test."""
    if "add" not in request.POST:
        return None
    if request.POST.get("tested") != short_id(_addition(mute, also)):
        said = _(
            "You changed the rule, so here is its back-test. Press the button again to add it."
        )
        messages.info(request, said)
        return None
    with reporting_errors(request):
        drafts.add_to_draft(finding.repo, _addition(mute, also), actor_of(request))
        said = _("The rule is in the draft. Save it as a version and publish it to make it live.")
        messages.success(request, said)
        return redirect(url_for("policy", finding.repo, sheet="filter"))
    return None
