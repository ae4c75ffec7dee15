"""The sentences that say what a verdict or an undo did. Each names its findings."""

from collections.abc import Mapping, Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from reviews.models import Evidence, Finding
from reviews.web.labels import label_of

NAMED = 3
TITLE_CHARS, SHORT_TITLE_CHARS = 90, 40


def named(findings: Sequence[Finding]) -> str:
    """One finding by its title, and several by their number and first titles."""
    if len(findings) == 1:
        return _quoted(findings[0], TITLE_CHARS)
    titles = [_quoted(f, SHORT_TITLE_CHARS) for f in findings[:NAMED]]
    shown = ", ".join(titles) + (", …" if len(findings) > NAMED else "")
    return _("%(n)d findings (%(titles)s)") % {"n": len(findings), "titles": shown}


def decided(
    findings: Sequence[Finding], outcome: str, overruled: Mapping[Finding, Evidence]
) -> str:
    said = _("Marked %(findings)s as %(outcome)s.")
    said %= {"findings": named(findings), "outcome": label_of(outcome)}
    if overruled:
        said += " " + _("This overrules %(verdicts)s.") % {"verdicts": _verdicts(overruled)}
    return said


def clashed(outcome: str, clashes: Mapping[Finding, Evidence]) -> str:
    said = _(
        "Your verdict (%(outcome)s) on %(findings)s was not recorded, "
        "because another was given after you opened the page: %(verdicts)s."
    )
    return said % {
        "outcome": label_of(outcome),
        "findings": named(list(clashes)),
        "verdicts": _verdicts(clashes),
    }


def undone(findings: Sequence[Finding]) -> str:
    """Say what an undo did. Pass freshly loaded findings, because other evidence may now decide."""
    states = (
        f"{label_of(f.outcome)} ({label_of(f.basis)})" if f.basis else label_of(f.outcome)
        for f in findings
    )
    said = _("Undone: the verdict on %(findings)s was taken back. Verdict now: %(states)s.")
    return said % {"findings": named(findings), "states": ", ".join(dict.fromkeys(states))}


def _quoted(finding: Finding, most: int) -> str:
    return f"“{Truncator(finding.title or finding.id).chars(most)}”"


def _verdicts(verdicts: Mapping[Finding, Evidence]) -> str:
    each = (
        _("%(outcome)s, by %(actor)s") % {"outcome": label_of(item.outcome), "actor": item.actor}
        for item in verdicts.values()
    )
    return "; ".join(dict.fromkeys(each))
