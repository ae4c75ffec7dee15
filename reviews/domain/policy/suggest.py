"""Find proven suggestions: rules that would have held back noise, and few accepted findings.

Rules are chosen on the older 70% of the verdicts and checked on the newer 30%. Start at `suggest`.
docs/suggestions.md describes the method.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import exp, lgamma
from typing import NamedTuple

from reviews.domain.findings.identity import short_id
from reviews.domain.findings.taxonomy import Category
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.rates import NOISE, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.candidates import MIN_SUPPORT, Candidate, bits, candidates
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import Data, Mute, NoiseFilter, Policy
from reviews.domain.quoting import gives_orders, inert, shortened

MIN_DECIDED = 20
OLDER_SHARE = 0.7
# For each kind of rule, the chance that verdicts with no pattern in them give a suggestion.
CHANCE = 0.005
MAX_ACCEPTED_SHARE = 0.15
MAX_ACCEPTED_LOST = 0.04
ACCEPTED_IS_WORTH = 3
MAX_RULES = 10
MINED = 10_000
QUOTED_REASONS = 3


class Past(NamedTuple):
    """A past finding that has a verdict, as the input to suggestions."""

    id: str
    outcome: str
    reason: str
    """A person's words, if any decided it."""
    facts: Facts


@dataclass(frozen=True)
class Effect:
    """How many noisy and accepted findings a rule matches, out of how many of each."""

    noise: int
    of_noise: int
    accepted: int
    of_accepted: int


@dataclass(frozen=True)
class Suggestion:
    """A proposed change to a policy, with its effect on the older and the newer findings."""

    kind: str
    subject: str
    change: Data
    """The part of a policy that it adds."""
    older: Effect
    newer: Effect
    """For a rule, what it holds back beyond the suggestions before it. For a prompt, which
    cannot be replayed, the findings that it is about."""
    examples: list[str]

    @property
    def id(self) -> str:
        return short_id(self.change)


def suggest(history: Sequence[Past], policy: Policy) -> list[Suggestion]:
    """The proven suggestions for a policy.

    `history` has the findings with verdicts, oldest first.
    """
    shown = shown_by(policy.noise_filter, history)
    if len(shown) < MIN_DECIDED:
        return []
    miner = _Miner(shown, Sieve(policy.noise_filter))
    return [*miner.rules(), *miner.prompts(policy)]


def shown_by(rules: NoiseFilter, history: Sequence[Past]) -> list[Past]:
    """The findings that this filter does not hold back."""
    reasons = Sieve(rules).reasons([past.facts for past in history])
    return [past for past, reason in zip(history, reasons, strict=True) if not reason]


def with_suggestions(rules: NoiseFilter, suggestions: Iterable[Suggestion]) -> NoiseFilter:
    for suggestion in suggestions:
        part = NoiseFilter(**suggestion.change.get("noise_filter", {}))
        added = {key: value for key, value in part if key in part.model_fields_set}
        added |= {key: getattr(rules, key) + getattr(part, key) for key in ("mute", "deny_phrases")}
        rules = rules.model_copy(update=added)
    return rules


class _Miner:
    """Chooses rules greedily, each judged on the findings that the earlier ones leave.

    Its sets of findings are bit sets, as in `candidates`.
    """

    def __init__(self, history: Sequence[Past], sieve: Sieve) -> None:
        self.history, self.facts = history, [past.facts for past in history]
        self.cut = int(len(history) * OLDER_SHARE)
        self.older = (1 << self.cut) - 1
        self.noise = bits(past.outcome in NOISE for past in history)
        self.accepted = bits(past.outcome == Outcome.ACCEPTED for past in history)
        self.exposed = bits(not sieve.protects(facts) for facts in self.facts)
        self.has_many_changes = len({facts.change for facts in self.facts}) >= 10

    def effect(self, held: int, among: int) -> Effect:
        noise, accepted = self.noise & among, self.accepted & among
        return Effect(
            noise=(held & noise).bit_count(),
            of_noise=noise.bit_count(),
            accepted=(held & accepted).bit_count(),
            of_accepted=accepted.bit_count(),
        )

    def rules(self) -> Iterator[Suggestion]:
        pool = list(candidates(self.facts, self.cut, self.noise))
        spare = MAX_ACCEPTED_LOST * (self.accepted & self.older).bit_count()
        left = self.exposed
        for _ in range(MAX_RULES):
            sound = (c for c in pool if self._is_sound(c, left, spare))
            best = max(sound, key=lambda c: self._gain(c.held & left), default=None)
            if best is None:
                return
            held, left = best.held & left, left & ~best.held
            spare -= self.effect(held, self.older).accepted
            [(key, value)] = best.rules.items()
            subject = f"{key}: {str(value).lower()}"
            if best.kind != "threshold":
                subject = str(Mute(**value[0])) if key == "mute" else value[0]
            else:
                pool = [other for other in pool if key not in other.rules]
            yield self._made(best.kind, subject, {"noise_filter": best.rules}, held, self.noise)

    def _gain(self, held: int) -> int:
        effect = self.effect(held, self.older)
        return effect.noise - ACCEPTED_IS_WORTH * effect.accepted

    def _is_sound(self, candidate: Candidate, left: int, spare: float) -> bool:
        """Whether a candidate meets every condition for a proven rule.

        `left` has the findings that are still shown, and `spare` is how many more accepted findings
        the rules may lose.
        """
        held = candidate.held & left
        old, new = self.effect(held, self.older & left), self.effect(held, ~self.older)
        if old.noise < MIN_SUPPORT or old.accepted > spare:
            return False
        if old.accepted > MAX_ACCEPTED_SHARE * (old.noise + old.accepted):
            return False
        # The newer findings choose nothing, but a rule that they contradict is not offered.
        if not new.noise or new.accepted > 2 * MAX_ACCEPTED_SHARE * (new.noise + new.accepted):
            return False
        if (
            chance_of(old.noise, old.of_noise, old.accepted, old.of_accepted) * candidate.rivals
            > CHANCE
        ):
            return False
        # One abandoned pull request can hold a whole folder's "noise".
        changes = {past.facts.change for past in self._members(held & self.noise, 60)}
        return len(changes) >= 3 or not self.has_many_changes

    def prompts(self, policy: Policy) -> Iterator[Suggestion]:
        rejected = bits(
            p.outcome in (Outcome.FALSE_POSITIVE, Outcome.WONT_FIX) for p in self.history
        )
        named = {facts.category for facts in self.facts} - {*policy.prompts.categories, "other"}
        for category in filter(named.__contains__, Category):
            own = bits(facts.category == category for facts in self.facts)
            tally = Tally()
            for past in self._members(own, len(self.history)):
                tally.add(past.outcome, "")
            said = [*filter(_is_quotable, self._members(own & rejected, 200))]
            if len(said) >= QUOTED_REASONS and self._stands_out(own, rejected, len(named)):
                kind, text, shown = "prompt", _objections(said), rejected
            elif tally.is_rare_but_valued(len(self.history)) and self._stands_out(
                own, self.accepted, len(named)
            ):
                text = "Look harder for these. They are seldom raised here, and mostly acted on."
                kind, shown = "attention", self.accepted
            else:
                continue
            change = {"prompts": {"categories": {category.value: text}}}
            yield self._made(kind, category.value, change, own, shown)

    def _stands_out(self, own: int, marked: int, rivals: int) -> bool:
        yes, no = self.older & marked, self.older & ~marked
        counts = (found.bit_count() for found in (own & yes, yes, own & no, no))
        return chance_of(*counts) * rivals <= CHANCE

    def _members(self, found: int, most: int) -> Iterator[Past]:
        """Yield up to `most` of the findings in a bit set, newest first."""
        while found and most:
            index = found.bit_length() - 1
            yield self.history[index]
            found, most = found ^ (1 << index), most - 1

    def _made(self, kind: str, subject: str, change: Data, held: int, shown: int) -> Suggestion:
        examples = [past.id for past in self._members(held & shown, 3)]
        effects = self.effect(held, self.older), self.effect(held, ~self.older)
        return Suggestion(kind, subject, change, *effects, examples)


def _is_quotable(past: Past) -> bool:
    """Whether a reply is safe to quote in a prompt.

    Anyone who can comment can write a reply, so one that gives orders to a model is left out.
    """
    titles = map(title_of, (past.reason, past.facts.message))
    return len(past.reason) >= 12 and not any(gives_orders(inert(title)) for title in titles)


def _objections(said: Sequence[Past]) -> str:
    about = {p.reason: shortened(inert(title_of(p.facts.message)), 100) for p in reversed(said)}
    common = Counter(past.reason for past in said).most_common(QUOTED_REASONS)
    quotes = (f'- "{about[why]}" was answered: "{inert(title_of(why))}"' for why, _ in common)
    return "\n".join(["The team often rejects these. First rule out reasons like:", *quotes])


def chance_of(bad: int, of_bad: int, good: int, of_good: int) -> float:
    """Fisher's exact test: the chance that a random pick of this size is at least this bad."""

    def log_ways(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    size = bad + good
    whole = log_ways(of_bad + of_good, size)
    return sum(
        exp(log_ways(of_bad, k) + log_ways(of_good, size - k) - whole)
        for k in range(bad, min(size, of_bad) + 1)
    )
