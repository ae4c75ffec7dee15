"""Find other wordings of a comment, to offer as more mutes on "Stop comments like this"."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.likeness import opening_of
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import Mute, NoiseFilter
from reviews.models import Finding, Repository
from reviews.queries.policy.replay import Group, Selection, selected, with_findings

OFFERED = 5


class Example(NamedTuple):
    """One wording, with the findings that a mute with that wording would hold back."""

    text: str
    held: Sequence[Finding]
    """All that the mute holds back with this example alone, newest first."""

    @property
    def lost(self) -> list[Finding]:
        return [finding for finding in self.held if finding.outcome == Outcome.ACCEPTED]


def facts_of(findings: Iterable[Finding]) -> list[Facts]:
    return [Facts._make(getattr(finding, name) for name in Facts._fields) for finding in findings]


def further_examples(
    repo: Repository, rules: NoiseFilter, drafted: NoiseFilter, similar: Sequence[Finding]
) -> list[Example]:
    """The wordings that are already ticked, followed by new ones from the `similar` findings.

    The first mute in `rules` is the person's rule, and the others are the ticked wordings.
    """
    ticked = rules.mute[1:]
    offered = islice(_offered(rules, drafted, similar), max(0, OFFERED - len(ticked)))
    if not (mutes := [*ticked, *offered]):
        return []
    # History is read once, which names only the first matching mute. So each mute is then tried
    # alone.
    held = selected(repo, _with(rules, mutes), Selection(Group.HELD))
    findings = [finding for finding, _ in with_findings(held)]
    facts, examples = facts_of(findings), []
    for mute in mutes:
        reasons = zip(findings, Sieve(_with(rules, [mute])).reasons(facts), strict=True)
        examples.append(Example(mute.like or "", [finding for finding, rule in reasons if rule]))
    return examples


def _offered(
    rules: NoiseFilter, drafted: NoiseFilter, similar: Sequence[Finding]
) -> Iterator[Mute]:
    """Yield a mute for each similar finding that no earlier mute stops."""
    so_far = [*rules.mute, *drafted.mute]
    for facts in facts_of(finding for finding in similar if not finding.absent):
        if not Sieve(_with(rules, so_far)).reasons([facts])[0]:
            mute = rules.mute[0].model_copy(update={"like": opening_of(facts.message)})
            if Sieve(_with(rules, [mute])).reasons([facts])[0]:
                so_far.append(mute)
                yield mute


def _with(rules: NoiseFilter, mutes: Sequence[Mute]) -> NoiseFilter:
    return rules.model_copy(update={"mute": tuple(mutes)})
