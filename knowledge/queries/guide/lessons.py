"""The guide's sections for notes, decisions, recurring rules and rejected suggestions."""

from collections.abc import Iterator, Sequence
from itertools import islice

from django.urls import reverse
from django.utils.translation import gettext as _

from knowledge.models import Decision, Pin
from knowledge.queries.decisions import decisions_for
from knowledge.queries.guide.history import examples, refusals, rules
from knowledge.queries.guide.parts import Area, Item
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Finding
from reviews.queries.findings import MOST_IDS

SHOWN = 8
REFUSALS_SHOWN = 4
# A section offers more entries than it shows, so that hiding one makes room for the next.
OFFERED = 3 * SHOWN
# Old names, kept so that code which imports them still works.
MAX_DIFF_LINES = examples.MAX_DIFF_LINES
MAX_TEXT_CHARS = refusals.MAX_REASON_CHARS
MIN_WORDS = refusals.MIN_REASON_TERMS


def pinned(area: Area) -> Iterator[Item]:
    """List the notes for an area. A note also shows in the folders above and below its own."""
    for pin in Pin.objects.filter(repo=area.repo):
        if area.holds(pin.folder) or Area(area.repo, pin.folder).holds(area.folder):
            facts = f"{pin.author}, {pin.created_at:%Y-%m-%d}"
            url = reverse("guide-pin", args=[pin.pk])
            title = pin.folder or area.repo.name
            yield Item(title, url, facts, pin.text, pin=pin.pk, key=f"note-{pin.pk}")


def settled(area: Area) -> Iterator[Item]:
    return decided(area, Decision.Kind.SETTLED)


def decided(area: Area, kind: Decision.Kind) -> Iterator[Item]:
    for decision in decisions_for(area.repo, area.folder):
        if decision.kind == kind:
            facts = ", ".join([*decision.paths, f"{decision.created_at:%Y-%m-%d}"])
            yield Item(
                decision.title,
                decision.get_absolute_url(),
                facts,
                decision.reason,
                key=f"decision-{decision.pk}",
                findings=sorted(finding.id for finding in decision.sources.all()),
            )


def _recorded(area: Area) -> set[str]:
    """Return the IDs of the findings that one of the area's decisions already records."""
    decisions = decisions_for(area.repo, area.folder)
    return {finding.id for decision in decisions for finding in decision.sources.all()}


def asked_for(area: Area, findings: Sequence[Finding]) -> Iterator[Item]:
    """The rules that recur, best first. Each title opens the findings that it counts."""
    recorded = _recorded(area)
    found = [
        rule
        for rule in rules.rules_in(findings)
        if 2 * sum(finding.id in recorded for finding in rule.findings) < len(rule.findings)
    ][:OFFERED]
    fixes = examples.fixes_of([finding for rule in found for finding in rule.findings[:SHOWN]])
    for rule in found:
        listed = rule.findings[:MOST_IDS]
        ids = [finding.id for finding in listed]
        fixed = [finding for finding in listed if finding.id in fixes][:1]
        quoted = [rule.quoted.finding] if rule.quoted else []
        yield Item(
            rule.title,
            reverse("findings", query={"repo": area.repo.name, "ids": ",".join(ids)}),
            _record(listed, is_all=len(listed) == len(rule.findings)),
            _explained(rule),
            fixes[fixed[0].id] if fixed else "",
            [finding.get_absolute_url() for finding in dict.fromkeys([*quoted, *fixed])],
            key=rule.key,
            findings=ids,
        )


def _record(findings: Sequence[Finding], is_all: bool) -> str:
    counts = {
        "raised": len(findings),
        "changes": rules.changes_in(findings),
        "accepted": sum(finding.outcome == Outcome.ACCEPTED for finding in findings),
    }
    if not is_all:
        return _("Raised over %(raised)d times. Of the newest, %(accepted)d were accepted") % counts
    if not all(finding.pull_request for finding in findings):
        raised = _("Raised %(raised)d times in %(changes)d changes")
    else:
        raised = _("Raised %(raised)d times in %(changes)d pull requests")
    return (raised + (_(", %(accepted)d accepted") if counts["accepted"] else "")) % counts


def _explained(rule: rules.Rule) -> str:
    """Write a rule's text: a reviewer's own words, without repeating the title."""
    names = ", ".join(f"`{name}`" for name in rule.names[:3])
    if not (quoted := rule.quoted):
        return _("Reviewers point to %s.") % names if names else ""
    said = quoted.reason if quoted.sentence == rule.title else quoted.text
    return f"{said} — {quoted.finding.reviewer}" if said else ""


def turned_down(area: Area, findings: Sequence[Finding]) -> Iterator[Item]:
    """Yield rejected suggestions whose reason still applies, and that no decision records."""
    recorded = _recorded(area)
    unrecorded = [finding for finding in findings if finding.id not in recorded]
    for finding, request, reason, said in islice(refusals.refusals_in(unrecorded), OFFERED):
        facts = [_("Turned down by %s") % said.author, f"{said.at:%Y-%m-%d}" if said.at else ""]
        yield Item(
            request,
            finding.get_absolute_url(),
            ", ".join(filter(None, facts)),
            reason,
            key=finding.id,
            findings=[finding.id],
        )
