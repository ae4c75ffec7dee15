"""Word a piece of evidence for a page: its reason, who inferred it, and how sure they were."""

from math import floor

from django.utils.translation import gettext as _

from reviews.domain.outcomes.code.reasons import translated
from reviews.domain.outcomes.opinions import is_by_a_model
from reviews.domain.outcomes.verdicts import MODEL, Basis, Outcome
from reviews.domain.translation import translating
from reviews.models import Evidence, Finding


def reason_given(verdict: Evidence | Finding) -> str:
    """Return the reason for a verdict. The code reader's is translated, and a quotation is not."""
    with translating(_):
        return translated(verdict.reason) if verdict.basis == Basis.CODE else verdict.reason


def how_it_was_read(evidence: Evidence) -> str:
    """Say what inferred this evidence. Empty if it was explicit, like a manual verdict."""
    if evidence.retraction:
        return ""
    if is_by_a_model(evidence):
        said = _(
            "This is the opinion of the model %(model)s. It was asked because the built-in "
            "readers were unsure."
        )
        return said % {"model": evidence.actor.removeprefix(MODEL)}
    if not evidence.reader:
        return ""
    kind, _slash, version = evidence.reader.partition("/")
    name = {"replies": _("reply reader"), "code": _("code reader")}.get(kind, kind)
    words = {"reader": name, "version": version}
    if evidence.outcome == Outcome.OPEN:
        return (
            _(
                "The built-in %(reader)s (version %(version)s) was not sure enough to give a "
                "verdict."
            )
            % words
        )
    if evidence.confidence is None:
        return _("Inferred by the built-in %(reader)s (version %(version)s).") % words
    # Rounded down, so that it never claims to be certain when it is not.
    words["share"] = f"{floor(round(evidence.confidence * 100, 6))}%"
    return (
        _("Inferred by the built-in %(reader)s (version %(version)s), which was %(share)s sure.")
        % words
    )
