"""Write a digest in its reader's language, from the repositories that the reader may see."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ocr_web.digests.content import advice, queries
from ocr_web.digests.content.changes import Changes, Comparison, changes_in
from ocr_web.digests.content.records import Digest, Line, Section, address
from ocr_web.digests.models import Subscription
from ocr_web.digests.periods import Span
from ocr_web.digests.reach import Reach, reach_of
from ocr_web.operations.health import failing_sources
from reviews.domain.access import Role
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.outcomes.rates import Rate
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.redaction import redact
from reviews.domain.wording import percent
from reviews.models import Connection, Finding, Repository
from reviews.scoping import current
from reviews.web.labels import label_of

MOST_FINDINGS = 10
MOST_SOURCES = 5
MOST_QUOTED_CHARS = 200
# With more, a link opens all that its reader may see, so that it stays short enough to follow.
MOST_NAMED_IN_A_LINK = 20


class _Unfixed(NamedTuple):
    """A serious finding that was merged unfixed, and the time from which that was true."""

    id: str
    severity: str
    outcome: str
    at: datetime


def compose(
    subscription: Subscription,
    span: Span,
    late_from: datetime | None = None,
    reported: Collection[str] = (),
) -> Digest:
    """Write the digest for one period. Raise `Stopped` if the subscription cannot be sent.

    A sync may learn of a merge after that period's digest was sent. So serious findings are looked
    for as far back as `late_from`, leaving out those that were already `reported`.
    """
    with translation.override(subscription.language):
        reach = reach_of(subscription)
        with current.limited_to(reach.repos):
            found = queries.merged_unfixed(Span(late_from or span.start, span.end))
            rows = found.values_list("id", "severity", "outcome", "unfixed_at")
            unfixed = [row for row in map(_Unfixed._make, rows) if row.id not in reported]
            changes, sources = changes_in(span), failing_sources()
            connections = list(_connections(subscription))
            failing = [*_sources(sources, subscription), *connections]
            sections = [
                Section(_("Serious findings merged unfixed"), _listed(unfixed, span, reach)),
                Section(_("What changed"), list(_changed(changes, span, reach))),
                Section(_("Scorecard"), advice.best_reviewer(changes.busiest, span, reach)),
                Section(_("What to tune"), advice.what_to_tune(changes.busiest)),
                Section(_("Failing sources"), failing),
            ]
            about = _("Digest for %(repos)s, %(span)s") % {"repos": reach.label, "span": span}
            if Repository.objects.filter(is_sample=True).exists():
                about += " · " + _("This includes generated sample data.")
        has_news = bool(unfixed or failing or changes.raised or changes.busiest)
        news = list(_news(unfixed, changes, len(sources) + len(connections)))
        news = news if has_news else [_("There was nothing to report.")]
        return Digest(
            subject=f"[ocr-web] {news[0].rstrip('.。')} · {reach.label} · {span}",
            conclusion=" ".join(news),
            about=about,
            sections=[section for section in sections if section.lines],
            has_news=has_news,
            unfixed={row.id: row.at for row in unfixed},
        )


def _news(unfixed: list[_Unfixed], changes: Changes, failing: int) -> Iterator[str]:
    """Yield the sentences of the conclusion, the most urgent first.

    There is always at least one.
    """
    if any(row.outcome == Outcome.OPEN for row in unfixed):
        yield ngettext(
            "%(n)s serious finding was merged with no known fix.",
            "%(n)s serious findings were merged with no known fix.",
            len(unfixed),
        ) % {"n": f"{len(unfixed):,}"}
    elif unfixed:
        yield ngettext(
            "%(n)s serious finding was merged unfixed.",
            "%(n)s serious findings were merged unfixed.",
            len(unfixed),
        ) % {"n": f"{len(unfixed):,}"}
    if failing:
        said = ngettext("%(n)d source is failing.", "%(n)d sources are failing.", failing)
        yield said % {"n": failing}
    for rate, rose, fell in (
        (
            changes.acceptance,
            _("Acceptance rose from %(before)s to %(now)s."),
            _("Acceptance fell from %(before)s to %(now)s."),
        ),
        (
            changes.false_positives,
            _("False positives rose from %(before)s to %(now)s."),
            _("False positives fell from %(before)s to %(now)s."),
        ),
    ):
        if rate.gap and rate.is_clear:
            shares = {"before": percent(rate.before.value), "now": percent(rate.now.value)}
            yield (rose if rate.gap.value > 0 else fell) % shares
    yield ngettext(
        "AI reviewers raised %(n)s finding.", "AI reviewers raised %(n)s findings.", changes.raised
    ) % {"n": f"{changes.raised:,}"}
    if not unfixed:
        yield _("No serious finding is known to have been merged unfixed.")


def _listed(unfixed: list[_Unfixed], span: Span, reach: Reach) -> list[Line]:
    """Write the section on serious findings: a summary, and then the most severe findings."""
    if not unfixed:
        return []
    fates = {
        Outcome.IGNORED.value: _("ignored"),
        Outcome.WONT_FIX.value: _("won't fix"),
        Outcome.OPEN.value: _("no verdict"),
    }
    worst_first = sorted(
        unfixed, key=lambda row: (Severity(row.severity).rank, row.at, row.id), reverse=True
    )
    first = worst_first[:MOST_FINDINGS]
    findings = Finding.objects.select_related("repo").in_bulk([row.id for row in first])
    counts = Counter(row.outcome for row in unfixed)
    text = _(
        "Critical or high findings: %(ignored)d ignored, %(wont_fix)d won't fix, and %(open)d "
        "with no verdict."
    ) % {outcome: counts[outcome] for outcome in fates}
    if counts[Outcome.OPEN]:
        text += " " + _("A finding with no verdict may have been fixed.")
    if len(unfixed) > len(first):
        text += " " + _("The %d most severe are below.") % len(first)
    whole = Span(min(span.start, *(row.at for row in unfixed)), span.end)
    lines = [Line(text, url=_list_of("unfixed", whole, reach), link=_("See them all"))]
    for row in first:
        if finding := findings.get(row.id):
            request = f" #{finding.pull_request}" if finding.pull_request else ""
            facts = [label_of(row.severity), fates[row.outcome], finding.repo.name + request]
            facts += filter(None, [_short(finding.place), finding.reviewer])
            if row.at < span.start:
                facts.append(_("from %s, not reported before") % f"{row.at:%Y-%m-%d}")
            url = address("finding", finding.id)
            lines.append(Line("", finding.title, " · ".join(facts), url, _("See the finding")))
    return lines


def _changed(changes: Changes, span: Span, reach: Reach) -> Iterator[Line]:
    counts = {"now": f"{changes.raised:,}", "before": f"{changes.raised_before:,}"}
    text = _("Findings raised: %(now)s, against %(before)s in the period before.") % counts
    url = _list_of("raised", span, reach) if changes.raised else ""
    yield Line(text, url=url, link=_("See the findings"))
    if not changes.acceptance.now.total:
        yield Line(_("No finding got a verdict in this period."))
        return
    text = _("Acceptance among this period's verdicts: %s.") % _share(changes.acceptance.now)
    url = _list_of("decided", span, reach)
    yield Line(text, note=_against(changes.acceptance), url=url, link=_("See the verdicts"))
    if (wrong := changes.false_positives).now.total:
        text = _("False positives among those that people judged: %s.") % _share(wrong.now)
        yield Line(text, note=_against(wrong))


def _share(rate: Rate) -> str:
    requests = rate.requests or 0
    return ngettext(
        "%(share)s (%(count)s of %(total)s, on %(n)s pull request or commit)",
        "%(share)s (%(count)s of %(total)s, on %(n)s pull requests or commits)",
        requests,
    ) % {
        "share": percent(rate.value),
        "count": f"{rate.count:,}",
        "total": f"{rate.total:,}",
        "n": f"{requests:,}",
    }


def _against(rate: Comparison) -> str:
    """Compare a rate with the previous period's, in one sentence or two."""
    if not rate.before.total:
        return _("The period before has no such verdict to compare with.")
    if rate.is_unlike:
        said = _(
            "The period before had %s, but from other kinds of evidence, "
            "so the two cannot be compared."
        )
        return said % _share(rate.before)
    if rate.is_clear:
        return _("That is a clear change from %s in the period before.") % _share(rate.before)
    return _("The period before had %s. The difference could be chance.") % _share(rate.before)


def _sources(failing: list[Repository], subscription: Subscription) -> Iterator[Line]:
    """List the failing repositories.

    An e-mail gives the cause, which its reader can also see on Health. A chat message does not.
    """
    for repo in failing[:MOST_SOURCES]:
        text = _("The last sync of %s failed, so its figures may be out of date.") % repo.name
        cause = "" if subscription.channel_id else _short(redact(repo.last_error))
        yield Line(text, cause, url=address("source", repo.name), link=_("See the source"))
    if (more := len(failing) - MOST_SOURCES) > 0:
        text = _("Further sources that are failing: %d.") % more
        yield Line(text, url=address("health"), link=_("Health"))


def _connections(subscription: Subscription) -> Iterator[Line]:
    """List the failing connections, but only in an admin's e-mail about all repositories."""
    is_for_admin = subscription.grant.allows(Role.ADMIN) and not subscription.channel_id
    if is_for_admin and not subscription.is_limited:
        for connection in Connection.objects.prefetch_related("faults"):
            if connection.is_failing:
                text = _("The connection %s is failing.") % connection.name
                yield Line(text, url=address("connections"), link=_("Connections"))


def _list_of(which: str, span: Span, reach: Reach) -> str:
    """Return the URL of the page that lists the findings behind one of the digest's figures."""
    narrowed = {} if len(reach.query.get("repo", ())) > MOST_NAMED_IN_A_LINK else reach.query
    start, end = (f"{moment:%Y%m%dT%H%M%SZ}" for moment in (span.start, span.end))
    return address("digest-findings", show=which, start=start, end=end, **narrowed)


def _short(text: str) -> str:
    return Truncator(text[: 2 * MOST_QUOTED_CHARS]).chars(MOST_QUOTED_CHARS)
