"""The sentence that each knowledge page opens with, worked out from what the page has loaded."""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from knowledge.models import Decision, Pattern
from knowledge.queries.groups import REJECTED, Recurring
from knowledge.queries.guide.parts import Guide
from knowledge.queries.patterns import Trial
from knowledge.queries.results import Results
from reviews.domain.outcomes.verdicts import Outcome


def of_search(found: Results) -> str:
    """Say how many results there are, and what became of the findings on this page.

    Later pages hold ever looser matches, whose verdicts say little about the question.
    """
    if not found.count:
        return ""
    total = ngettext("Found %s result.", "Found %s results.", found.count) % intcomma(found.count)
    verdicts = [dict(result.document.tags).get("outcome") for result in found.results]
    accepted = verdicts.count(Outcome.ACCEPTED)
    rejected = sum(map(verdicts.count, REJECTED))
    if not (accepted or rejected):
        return total
    said = _(
        "Of the findings on this page, the team accepted %(accepted)s and refused %(rejected)s."
    )
    return f"{total} {said % {'accepted': intcomma(accepted), 'rejected': intcomma(rejected)}}"


def of_guide(guide: Guide) -> str:
    """Count the rules and decisions that the guide shows. Empty if it shows none."""

    def entries_in(*keys: str) -> int:
        return sum(len(section.items) for section in guide.sections if section.key in keys)

    written, learned = entries_in("written"), entries_in("flagged")
    decided = entries_in("look_for", "decisions", "undecided")
    counted = [
        (written, ngettext("%d written rule", "%d written rules", written)),
        (learned, ngettext("%d rule from past reviews", "%d rules from past reviews", learned)),
        (decided, ngettext("%d recorded decision", "%d recorded decisions", decided)),
    ]
    if not (parts := [words % count for count, words in counted if count]):
        return ""
    *others, last = parts
    if not others:
        return _("This guide lists %s.") % last
    listed = {"others": pgettext("between the items of a list", ", ").join(others), "last": last}
    return _("This guide lists %(others)s and %(last)s.") % listed


def of_decisions(current: int, suggested: int) -> str:
    """`current` counts the decisions that are not superseded."""
    if current:
        said = ngettext(
            "The team has %s current decision.", "The team has %s current decisions.", current
        )
        said %= intcomma(current)
    else:
        said = _("The team has not recorded a decision yet.")
    if not suggested:
        return said
    offer = ngettext(
        "%s point keeps being refused, and could be recorded as a decision.",
        "%s points keep being refused, and could be recorded as decisions.",
        suggested,
    )
    return f"{said} {offer % intcomma(suggested)}"


def of_decision(decision: Decision) -> str:
    if decision.superseded_by_id:
        return _("A later decision has replaced this one, so it no longer applies.")
    if decision.kind == Decision.Kind.SETTLED:
        return _("The team has settled this, so reviewers should not raise it again.")
    if decision.kind == Decision.Kind.LOOK_FOR:
        return _("The team has agreed that reviewers should look for this in every review.")
    return _("Nobody has chosen yet whether reviewers should look for this or stop raising it.")


def of_groups(groups: Sequence[Recurring]) -> str:
    if not groups:
        return ""
    said = ngettext(
        "%(n)s point keeps coming back. It was raised in %(changes)s changes.",
        "%(n)s points keep coming back. The most common was raised in %(changes)s changes.",
        len(groups),
    )
    most_changes = max(group.changes for group in groups)
    return said % {"n": intcomma(len(groups)), "changes": intcomma(most_changes)}


def of_patterns(histories: Sequence[tuple[Pattern, Trial]]) -> str:
    if not histories:
        return ""
    matching = sum(bool(trial.ids) for _pattern, trial in histories)
    said = ngettext(
        "Past findings match %(matching)s of the library's %(n)s pattern.",
        "Past findings match %(matching)s of the library's %(n)s patterns.",
        len(histories),
    )
    return said % {"matching": intcomma(matching), "n": intcomma(len(histories))}
