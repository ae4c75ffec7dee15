"""What reviews in an area ask for, and what the team has answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.urls import reverse
from django.utils.translation import gettext as _

from knowledge.models import Decision, Pin
from knowledge.queries.decisions import decisions_for
from knowledge.queries.groups import REJECTED, Recurring, alike
from knowledge.queries.guide.parts import Area, Item
from knowledge.search.grouping import features
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.rates import JUDGED
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models import Evidence, Finding

SHOWN = 8
MAX_DIFF_LINES = 16
MAX_TEXT_CHARS = 400
# A comment or reply with fewer telling words means nothing away from its thread.
MIN_WORDS = 4


def pinned(area: Area) -> Iterator[Item]:
    """A note also shows in the folders above and below its own."""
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


def asked_for(area: Area, findings: Sequence[Finding]) -> Iterator[Item]:
    """What recurs and is not mostly refused, and then the best fix of each category."""
    groups = [
        found
        for found in alike(area.repo.name, area.folder)
        if found.changes > 1 or len({finding.path for finding in found.findings}) > 1
        if found.tally.acceptance.count >= found.tally.decided / 2
    ]
    groups.sort(key=lambda found: -(found.changes + 2 * found.tally.acceptance.count))
    del groups[SHOWN:]
    used = {finding.title for found in groups for finding in found.findings}
    by_category = defaultdict(list)
    for finding in findings:
        if (
            finding.outcome == Outcome.ACCEPTED
            and finding.title not in used
            and _is_telling(finding)
        ):
            used.add(finding.title)
            by_category[finding.category].append(finding)
    singles = sorted(by_category.values(), key=len, reverse=True)[: SHOWN - len(groups)]
    shown = [*(found.findings for found in groups), *singles]
    diffs = _diffs([finding for members in shown for finding in members[:50]])

    def best(members: Sequence[Finding]) -> Finding:
        return max(
            members[:50],
            key=lambda f: (f.outcome == Outcome.ACCEPTED, f.id in diffs, Severity(f.severity).rank),
        )

    for found in groups:
        yield _lesson(best(found.findings), _record(found), diffs, found.findings)
    for members in singles:
        yield _lesson(example := best(members), _("Fixed in %s") % example.path, diffs, members[:0])


def _record(found: Recurring) -> str:
    counts = {"raised": len(found.findings), "fixed": found.tally.acceptance.count}
    if counts["fixed"]:
        return _("Raised %(raised)d times, fixed %(fixed)d") % counts
    return _("Raised %(raised)d times") % counts


def _lesson(example: Finding, facts: str, diffs: dict[str, str], all: Sequence[Finding]) -> Item:
    others = [finding.get_absolute_url() for finding in all[:6] if finding != example]
    title, text = _said(example)
    ids = [finding.id for finding in all or [example]]
    url, diff = example.get_absolute_url(), diffs.get(example.id, "")
    return Item(title, url, facts, text, diff, others, key=ids[-1], findings=ids)


def _said(finding: Finding) -> tuple[str, str]:
    """Its title, and the first paragraph that the title does not already give."""
    paragraphs = finding.body.partition("```")[0].strip().split("\n\n")
    text = paragraphs[0]
    if finding.title.endswith("…"):
        title, stop, rest = text.partition(". ")
        if stop and len(title) > 20:
            return title_of(title), _cut(rest)
    return finding.title, "" if title_of(text) == finding.title else _cut(text)


def _cut(text: str) -> str:
    end = text.rfind(". ", 0, MAX_TEXT_CHARS)
    if len(text) <= MAX_TEXT_CHARS:
        return text
    return text[: end + 1] if end > 0 else text[:MAX_TEXT_CHARS] + "…"


def _diffs(findings: Sequence[Finding]) -> dict[str, str]:
    """What git shows was merged, or else the suggestion that was taken. Only short ones teach."""
    fixed = [finding for finding in findings if finding.outcome == Outcome.ACCEPTED]
    diffs = {
        f.id: "\n".join(
            sign + line
            for sign, code in (("-", f.code), ("+", f.replacement))
            for line in code.split("\n")
        )
        for f in fixed
        if f.code and f.replacement
    }
    merged = Evidence.objects.filter(finding__in=fixed, basis=Basis.CODE, outcome=Outcome.ACCEPTED)
    diffs |= dict(merged.exclude(diff="").values_list("finding_id", "diff"))
    return {id: diff for id, diff in diffs.items() if diff.count("\n") < MAX_DIFF_LINES}


def _is_telling(finding: Finding) -> bool:
    return len(features(finding.title)) >= MIN_WORDS


def turned_down(area: Area, findings: Sequence[Finding]) -> Iterator[Item]:
    """Refusals that give a reason, and that no decision records yet."""
    recorded = {f.id for d in decisions_for(area.repo) for f in d.sources.all()}
    refusals = {
        finding.gist or finding.id: finding
        for finding in reversed(findings)
        if finding.outcome in REJECTED and finding.basis in JUDGED and finding.id not in recorded
        if _is_telling(finding) and len(features(finding.reason)) >= MIN_WORDS
    }
    for finding in list(refusals.values())[::-1][:5]:
        said = _said(finding)[0], finding.get_absolute_url(), finding.path, finding.reason
        yield Item(*said, key=finding.id, findings=[finding.id])
