"""The judge's agreement in sentences, for its page, the API and the command."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.outcomes.rates import Rate
from reviews.judge.agreement import Agreement, Mode


def conclusion(found: Agreement) -> str:
    if found.is_checked and found.judge.agreement.total:
        said = _(
            "The judge agreed with your team on %(count)s of %(total)s findings "
            "(%(share)s, likely %(low)s to %(high)s)."
        )
        return said % _figures(found.judge.agreement)
    if found.is_checked:
        said = _(
            "The judge gave no verdict on any of the %(total)s findings that it was checked on."
        )
        return said % {"total": f"{len(found.checked):,}"}
    if found.mode == Mode.OFF:
        return _("No judge is set up.")
    if needed := found.verdicts_needed:
        return ngettext(
            "The judge has not been checked yet. To check it, give a verdict to %(n)s more "
            "finding that has a reply or merged code.",
            "The judge has not been checked yet. To check it, give verdicts to %(n)s more "
            "findings that have a reply or merged code.",
            needed,
        ) % {"n": needed}
    return _(
        "The judge has not been checked yet. The next sync will compare its answers with your "
        "team's verdicts."
    )


def details(found: Agreement) -> list[str]:
    return [*(_scores(found) if found.is_checked else ()), *_reliance(found)]


def _scores(found: Agreement) -> list[str]:
    said, unsure = [], found.judge_where_unsure.agreement
    if abstained := found.judge.abstained:
        words = _(
            "It gave no verdict on %(count)s of the %(total)s findings that it was asked about."
        )
        said.append(words % {"count": f"{abstained:,}", "total": f"{len(found.checked):,}"})
    if found.readers.agreement.total:
        words = _(
            "On the same findings, the built-in readers agreed on %(count)s of the %(total)s "
            "that they decided (%(share)s, likely %(low)s to %(high)s)."
        )
        said.append(words % _figures(found.readers.agreement))
    if unsure.total:
        words = _(
            "The judge is used only for findings that the built-in readers cannot decide. On "
            "those, it agreed with your team on %(count)s of %(total)s (%(share)s, likely "
            "%(low)s to %(high)s)."
        )
        said.append(words % _figures(unsure))
    else:
        said.append(
            _(
                "The judge is used only for findings that the built-in readers cannot decide, "
                "and none of those has been checked yet."
            )
        )
    return said


def _reliance(found: Agreement) -> list[str]:
    said = []
    if found.mode == Mode.TRIAL:
        said.append(
            _(
                "The judge is in trial mode, so it changes no verdict and is asked only about "
                "findings that your team decided."
            )
        )
    elif found.mode == Mode.OFF and found.is_checked:
        said.append(_("It is switched off now."))
    if found.resting.count:
        words = _(
            "Verdicts in the rates that come from a model: %(count)s of %(total)s (%(share)s)."
        )
        said.append(words % _figures(found.resting))
    else:
        said.append(_("No verdict in the rates comes from a model."))
    return said


def _figures(rate: Rate) -> dict[str, str]:
    low, high = rate.clustered_interval or (0, 1)
    shares = {"share": rate.value or 0, "low": low, "high": high}
    counts = {"count": f"{rate.count:,}", "total": f"{rate.total:,}"}
    return counts | {name: f"{share:.0%}" for name, share in shares.items()}
