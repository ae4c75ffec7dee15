"""Describe a prompt draft and its experiment, for the page, the API and the command."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from reviews.domain.review.paired import FEWEST_CHANGES
from reviews.drafting.guidance import Example
from reviews.drafting.models import PromptDraft
from reviews.drafting.present import present_policy, prompt_in
from reviews.models import Experiment, Sample
from reviews.queries.policy.experiments import Comparison, compare

State = PromptDraft.State


def state_of(draft: PromptDraft) -> str:
    """The draft's state. One that is being written but has lost its job counts as failed.

    The draft must come from `writing.prompt_drafts`.
    """
    is_abandoned = draft.state == State.WRITING and not getattr(draft, "has_job", True)
    return State.FAILED if is_abandoned else draft.state


def summary_json(draft: PromptDraft) -> dict[str, Any]:
    names = "id", "category", "author", "created_at"
    optional = "writer", "model", "edited_by", "approved_by"
    return (
        {name: getattr(draft, name) for name in names}
        | {name: getattr(draft, name) or None for name in optional}
        | {"repo": draft.repo.name, "state": state_of(draft)}
    )


class Report:
    """Everything that is shown about one prompt draft, including its experiment's result."""

    def __init__(self, draft: PromptDraft) -> None:
        self.draft, self.experiment, self.state = draft, draft.experiment, state_of(draft)
        self.examples = [Example(**example) for example in draft.examples]
        self.accepted = [example for example in self.examples if example.is_accepted]
        refused = (example for example in self.examples if not example.is_accepted)
        self.refused = sorted(refused, key=lambda example: not example.reason)
        self._policy = present_policy(draft.repo)
        self.present = prompt_in(self._policy, draft.category)

    @property
    def error(self) -> str:
        if self.state != State.FAILED:
            return ""
        return self.draft.error or _("The work stopped before the model had answered.")

    @property
    def is_in_policy(self) -> bool:
        return bool(self.draft.approved_by) and self.present == self.draft.text

    @property
    def adds_nothing(self) -> bool:
        return self.state == State.READY and self.draft.text == self.draft.based_on

    @property
    def origin(self) -> str:
        """Who wrote the text and from what, or why nothing was written."""
        draft = self.draft
        facts = {"refused": len(self.refused), "accepted": len(self.accepted), "model": draft.model}
        facts["reasons"] = sum(bool(example.reason) for example in self.refused)
        if self.state != State.READY:
            return ""
        if draft.model:
            said = _("Written by the model %(model)s.")
        elif draft.written:
            said = _("Written without a model, from the reasons that people gave.")
        elif not facts["reasons"]:
            said = _(
                "No guidance was written, because nobody gave a reason for refusing a finding."
            )
        elif facts["reasons"] == 1:
            said = _("No guidance was written, because only one refused finding has a reason.")
        else:
            said = _("No guidance was written, because none of the reasons recurs.")
        read = _(
            "Findings read: %(refused)d refused (%(reasons)d with a reason), %(accepted)d accepted."
        )
        edited = draft.edited_by and _("Edited by %(name)s.") % {"name": draft.edited_by}
        is_known = draft.written and self.adds_nothing and not edited
        known = _("The present prompt says all of that already.") if is_known else ""
        return " ".join(filter(None, [said % facts, known, read % facts, edited]))

    @cached_property
    def result(self) -> Comparison | None:
        return compare(self.experiment) if self.experiment else None

    @cached_property
    def _compared(self) -> list[Sample]:
        samples = self.experiment.samples.all() if self.experiment else ()
        return [sample for sample in samples if sample.is_compared]

    @property
    def is_outdated(self) -> bool:
        """Whether the rest of the policy has changed since the experiment was planned."""
        return bool(self.experiment and self._policy not in self.experiment.policies)

    @cached_property
    def verdict(self) -> str:
        """`better`, `worse`, `mixed`, `unclear` or `too_few`. Empty until the experiment ends."""
        if not (self.result and self.experiment and self.experiment.state == Experiment.State.DONE):
            return ""
        if winner := self.result.winner:
            return {"second": "better", "first": "worse"}.get(winner, winner)
        return "too_few" if self._telling < FEWEST_CHANGES else "unclear"

    @cached_property
    def _telling(self) -> int:
        """The number of changes on which either side raised an unwanted finding again."""
        return sum(
            any({*sample.rejected} & {*side["found"]} for side in sample.results or ())
            for sample in self._compared
        )

    @property
    def conclusion(self) -> str:
        kept = self.result.measures["accepted"].value if self.result else None
        return {
            "better": _("The drafted prompt did better than the present one."),
            "worse": _("The drafted prompt did worse than the present one."),
            "mixed": _("The drafted prompt stopped unwanted findings, but lost accepted ones too.")
            if kept and kept < 0
            else _("The drafted prompt found more accepted findings, but more unwanted ones too."),
            "unclear": _("The drafted prompt made no clear difference."),
            "too_few": _("There were too few examples to tell."),
        }.get(self.verdict, "")

    @property
    def details(self) -> list[str]:
        if not (self.verdict and self.result):
            return []
        counts = {"compared": self.result.compared, "telling": self._telling}
        said = [_("Changes compared, none of which the draft had seen: %(compared)d.") % counts]
        for name, sentence in (
            (
                "rejected",
                _(
                    "Refused or ignored findings raised again: %(first)d of %(total)d with the "
                    "present prompt, and %(second)d with the drafted one."
                ),
            ),
            (
                "accepted",
                _(
                    "Accepted findings found again: %(first)d of %(total)d with the present "
                    "prompt, and %(second)d with the drafted one."
                ),
            ),
        ):
            if (measure := self.result.measures[name]).total:
                said.append(sentence % asdict(measure))
        if self.verdict == "too_few":
            needed = _(
                "It takes at least six changes on which the reviewer repeats a refused or ignored "
                "finding to show that a prompt stops them, and this sample had %(telling)d."
            )
            said.append(needed % counts)
        caveat = _(
            "It was tried with ocr-web's own reviewer, using %(models)s. A vendor's bot has its "
            "own model and is only asked to follow a prompt, so it may do otherwise."
        )
        return [*said, caveat % {"models": ", ".join(self.models)}]

    @property
    def models(self) -> list[str]:
        sides = (side for sample in self._compared for side in sample.results or ())
        return sorted({model for side in sides for model in side["models"]})

    def as_json(self) -> dict[str, Any]:
        draft = self.draft
        return summary_json(draft) | {
            "error": self.error or None,
            "origin": self.origin,
            "present": self.present,
            "text": draft.text,
            "revision": draft.revision,
            "examples": draft.examples,
            "experiment": self._experiment_json(),
        }

    def _experiment_json(self) -> dict[str, Any] | None:
        if not (self.experiment and self.result):
            return None
        names = "id", "state", "error", "estimate"
        words = {"conclusion": self.conclusion, "details": self.details}
        return (
            {name: getattr(self.experiment, name) for name in names}
            | self.result.as_json()
            | words
            | {"verdict": self.verdict or None, "models": self.models}
            | {"policy_changed": self.is_outdated}
        )
