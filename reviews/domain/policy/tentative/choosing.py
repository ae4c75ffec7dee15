"""Choose a few tentative suggestions, beyond what the policy and the proven ones hold back."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.rates import DECIDED, NOISE
from reviews.domain.policy import candidates, suggest
from reviews.domain.policy.noise import Sieve, is_pull_request, repository_of
from reviews.domain.policy.schema import Data, Mute, Policy
from reviews.domain.policy.suggest import Effect, Past, Suggestion
from reviews.domain.policy.tentative.records import Evidence, Limit, Settling, Tentative
from reviews.domain.policy.tentative.settling import Trial, verdicts_needed
from reviews.domain.policy.tentative.subjects import RESTRAINT, Subject, subjects
from reviews.domain.policy.tentative.weighing import ENOUGH_VOTES, Scales
from reviews.domain.policy.values import MAX_LIST_ITEMS

MOST = 5
MOST_PROMPTS = 2
EXAMPLES = 3
# Three votes of three at even odds just pass.
MAX_CHANCE = 0.13
# A rule for one comment is chosen unless a broader one removes this much more.
NARROW_IS_WORTH = 1.25
# The newer findings are few, so their share may fall this far short.
LATER_SLACK = 0.25


class Bar(NamedTuple):
    """The minimum evidence that one family of rules needs before it is suggested."""

    votes: int = ENOUGH_VOTES
    share: float = 0.7
    by_chance: float = 0.3
    """The most rules of its family that may be expected to pass by chance on random verdicts."""


# The more a rule can hide by mistake, the more it needs. A prompt hides nothing for sure.
_BARS = {
    "like": Bar(by_chance=0.5),
    "rule": Bar(by_chance=0.5),
    "category": Bar(),
    "blunted": Bar(),
    "paths": Bar(by_chance=0.15),
    "phrase": Bar(share=0.8, by_chance=0.15),
    "threshold": Bar(votes=5, by_chance=0.05),
    "reviewer": Bar(votes=15, share=0.85, by_chance=0.05),
    "prompt": Bar(votes=5, share=0.4, by_chance=0.4),
}
_OVERRIDE = Bar(votes=2)
_OVERRIDING = {"override_keep": True}


class Offer(NamedTuple):
    """A possible suggestion, with the indexes of the findings that it would hold back.

    `overrides` says that it needs `override_keep`.
    """

    subject: Subject
    held: Set[int]
    overrides: bool = False


def tentative(
    history: Sequence[Past],
    policy: Policy,
    proven: Sequence[Suggestion],
    other: Policy | None = None,
) -> list[Tentative]:
    """Up to five tentative suggestions for a policy.

    `history` has the findings with verdicts, oldest first, and `proven` is what `suggest` returns
    for them. If they come from several repositories, each finding's `change` must start with its
    repository and a space. `other` is the draft if `policy` is the saved policy, or the reverse.
    Rules that `other` already has are not suggested.
    """
    shown = suggest.shown_by(policy.noise_filter, history)
    chooser = _Chooser(shown, policy, proven, other or policy)
    return [*map(chooser.made, chooser.offers())]


class _Chooser:
    """Picks the best offers one at a time. Its sets hold indexes into the history."""

    def __init__(
        self, history: Sequence[Past], policy: Policy, proven: Sequence[Suggestion], other: Policy
    ) -> None:
        self.history, self.facts = history, [past.facts for past in history]
        self.scales, self.proven = Scales(history), proven
        self.rules = suggest.with_suggestions(policy.noise_filter, proven)
        self.cut = int(len(history) * suggest.OLDER_SHARE)
        self.noise = {n for n, past in enumerate(history) if past.outcome in NOISE}
        sieve = Sieve(self.rules)
        self.protected = {n for n, facts in enumerate(self.facts) if sieve.protects(facts)}
        reasons = sieve.reasons(self.facts), Sieve(other.noise_filter).reasons(self.facts)
        self.left = {n for n, pair in enumerate(zip(*reasons, strict=True)) if not any(pair)}
        self.prompted: set[str] = {*policy.prompts.categories, *other.prompts.categories}
        self.prompted |= {one.subject for one in proven if "prompts" in one.change}
        muted = dict.fromkeys(self.rules.mute + other.noise_filter.mute)
        found = subjects(self.facts, muted if self.protected else ())
        # If several rules of a family match exactly the same findings, keep only the first.
        distinct: dict[object, Subject] = {}
        for subject in found:
            if len(subject.found) >= _BARS[subject.family].votes:
                distinct.setdefault((subject.family, frozenset(subject.found)), subject)
        self.pool = [*distinct.values()]
        self.rivals = Counter(subject.family for subject in self.pool)

    def offers(self) -> Iterator[Offer]:
        left, room = set(self.left), MAX_LIST_ITEMS - len(self.rules.mute)
        pool = [offer for offer in map(self._offer, self.pool) if self._is_hinted(offer, left)]
        prompts = [offer for offer in pool if offer.subject.family == "prompt"]
        pool = [offer for offer in pool if offer.subject.family != "prompt"]
        chosen: list[Offer] = []
        while pool and len(chosen) < min(MOST, room):
            chosen.append(best := max(pool, key=lambda offer: self._gain(offer, left)))
            left -= best.held
            pool = [offer for offer in pool if self._is_hinted(offer, left)]
        # Where too much is accepted for a mute, or defects are at stake, suggest a prompt instead.
        asked: dict[str, Offer] = {}
        for offer in sorted(prompts, key=lambda o: self.scales.weigh(o.held & left).chance):
            if self._is_hinted(offer, left):
                asked.setdefault(offer.subject.fields["category"], offer)
        chosen += list(asked.values())[:MOST_PROMPTS]
        return iter(chosen[:MOST])

    def _offer(self, subject: Subject) -> Offer:
        if subject.family == "prompt":
            is_new = subject.fields["category"] not in self.prompted
            return Offer(subject, subject.found if is_new else set())
        blunted = subject.found & self.protected & self.left
        if subject.family != "threshold" and self._may_override(subject, blunted):
            return Offer(subject, subject.found, overrides=True)
        return Offer(subject, subject.found - self.protected)

    def _may_override(self, subject: Subject, blunted: Set[int]) -> bool:
        """Whether a mute should get `override_keep`. `blunted` has the protected findings it
        matches.

        A bot's "critical" is only the bot's opinion, so ignored findings count against it. For a
        protected category, such as security, only people's refusals count, and one accepted finding
        rules the override out.
        """
        kept = {n for n in blunted if self.facts[n].category in self.rules.always_keep.category}
        if kept & self.scales.accepted:
            return False
        against = blunted - self.scales.accepted - (kept - self.scales.refused)
        weight = self.scales.weigh(against, subject.is_one_comment)
        return weight.votes >= _OVERRIDE.votes and len(against) >= _OVERRIDE.share * len(blunted)

    def _is_hinted(self, offer: Offer, left: Set[int]) -> bool:
        """Whether an offer has enough evidence among the findings that are `left`.

        Only those findings count, so that no two suggestions depend on the same verdicts.
        """
        subject, bar, scales = offer.subject, _BARS[offer.subject.family], self.scales
        new = offer.held & left
        if len(new) < bar.votes or min(scales.share(new), scales.share(offer.held)) < bar.share:
            return False
        if 2 * len(new) < len(offer.held & self.left):
            return False
        # A reviewer whose comments of this kind are welcome is not muted along with the others.
        if any(own and scales.share(own) < 0.5 for own in (p & new for p in subject.parts)):
            return False
        # The team may have changed its mind.
        latest = {index for index in new if index >= self.cut}
        if len(latest) > 1 and scales.share(latest) < bar.share - LATER_SLACK:
            return False
        weight = scales.weigh(new, subject.is_one_comment)
        most = min(MAX_CHANCE, bar.by_chance / self.rivals[subject.family])
        return weight.votes >= bar.votes and weight.share >= bar.share and weight.chance <= most

    def _gain(self, offer: Offer, left: Set[int]) -> float:
        new = offer.held & left
        lost = len(new & self.scales.accepted)
        worth = NARROW_IS_WORTH if offer.subject.family in ("like", "rule") else 1
        return worth * (len(new) - lost) - suggest.ACCEPTED_IS_WORTH * lost

    def made(self, offer: Offer) -> Tentative:
        newest = sorted(offer.held, reverse=True)
        unwanted = [self.history[n].id for n in newest if n not in self.scales.accepted]
        kind, subject, change = _proposal(offer)
        names = change.get("noise_filter") or {"mute": [offer.subject.fields | _OVERRIDING]}
        return Tentative(
            kind=kind,
            subject=subject,
            change=change,
            older=self._effect(offer, range(self.cut)),
            newer=self._effect(offer, self._newer),
            examples=unwanted[:EXAMPLES],
            names=names,
            evidence=self._evidence(offer, newest),
            settling=self._settling(offer),
        )

    @property
    def _newer(self) -> range:
        return range(self.cut, len(self.history))

    def _effect(self, offer: Offer, among: range) -> Effect:
        noise, accepted = self.noise.intersection(among), self.scales.accepted.intersection(among)
        return Effect(
            noise=len(offer.held & noise),
            of_noise=len(noise),
            accepted=len(offer.held & accepted),
            of_accepted=len(accepted),
        )

    def _evidence(self, offer: Offer, newest: Sequence[int]) -> Evidence:
        def ids(among: Set[int]) -> list[str]:
            return [self.history[n].id for n in newest if n in among]

        found = [self.history[n] for n in newest]
        changes = {past.facts.change for past in found}
        said = Counter(title_of(self.history[n].reason) for n in newest if n in self.scales.refused)
        del said[""]
        protected = self.protected if offer.overrides else set()
        return Evidence(
            findings={one.value: [p.id for p in found if p.outcome == one] for one in DECIDED},
            pull_requests=sum(map(is_pull_request, changes)),
            repositories=len(set(map(repository_of, changes))),
            beyond_proven=len(offer.held & self.left),
            reasons=[reason for reason, _ in said.most_common(suggest.QUOTED_REASONS)],
            protected=ids(protected),
            protected_accepted=ids(protected & self.scales.accepted),
        )

    def _settling(self, offer: Offer) -> Settling:
        is_whole = offer.overrides or offer.subject.family == "prompt"
        among = self.left if is_whole else self.left - self.protected
        held, accepted = offer.held & among, self.scales.accepted & among
        limit, rivals = self._limit(offer, held), self._rivals_of(offer.subject)
        if not limit:
            strict = Trial(len(self.history), held, self.noise & among, accepted, rivals, True)
            if needed := verdicts_needed(strict, at_least=1):
                return Settling(*needed, None)
        loose = Trial(len(self.history), held, among - accepted, accepted, rivals, False)
        if needed := verdicts_needed(loose):
            return Settling(*needed, limit or Limit.OTHER)
        return Settling(None, None, limit)

    def _limit(self, offer: Offer, held: Set[int]) -> Limit | None:
        lost, noise = len(held & self.scales.accepted), len(held & self.noise)
        rules = [one for one in self.proven if "prompts" not in one.change]
        spent = sum(one.older.accepted + one.newer.accepted for one in rules)
        is_costly = lost > suggest.MAX_ACCEPTED_SHARE * len(held) or (
            lost and lost + spent > suggest.MAX_ACCEPTED_LOST * len(self.scales.accepted)
        )
        limits = {
            Limit.PROMPT: offer.subject.family == "prompt",
            Limit.OVERRIDE: offer.overrides,
            Limit.COST: is_costly,
            Limit.WORDING: offer.subject.family in ("like", "phrase"),
            Limit.WONT_FIX: 2 * noise < len(held) - lost
            or lost > suggest.MAX_ACCEPTED_SHARE * (lost + noise),
        }
        return next((limit for limit, applies in limits.items() if applies), None)

    def _rivals_of(self, subject: Subject) -> list[int]:
        if subject.family == "threshold":
            return [len(self.history)] * len(candidates.THRESHOLDS)
        if subject.family in ("like", "phrase", "prompt", "blunted"):
            return [len(rival.found) for rival in self.pool if rival.family == subject.family]
        return [size for fields, size in self._mute_sizes if fields == len(subject.fields)]

    @cached_property
    def _mute_sizes(self) -> list[tuple[int, int]]:
        return [(len(key), len(found)) for key, found in candidates.mute_groups(self.facts).items()]


def _proposal(offer: Offer) -> tuple[str, str, Data]:
    """A suggestion's kind, subject and change."""
    family, fields = offer.subject.family, offer.subject.fields
    if family == "threshold":
        [(key, value)] = fields.items()
        return family, f"{key}: {str(value).lower()}", {"noise_filter": fields}
    subject = str(Mute(**fields))
    if family == "prompt":
        category = fields["category"]
        text = f"The team often leaves these alone. Raise one only if {RESTRAINT[category]}."
        return "restraint", subject, {"prompts": {"categories": {category: text}}}
    mute = fields | _OVERRIDING if offer.overrides else fields
    return "mute", subject, {"noise_filter": {"mute": [mute]}}
