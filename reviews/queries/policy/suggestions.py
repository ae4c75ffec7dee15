"""Proven and tentative suggestions, as the page, the command and the API give them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reviews.domain.outcomes.rates import DECIDED
from reviews.domain.policy.noise import Facts, Sieve, in_repository
from reviews.domain.policy.schema import NoiseFilter, Policy
from reviews.domain.policy.suggest import MINED, Suggestion, suggest, with_suggestions
from reviews.domain.policy.tentative.choosing import tentative
from reviews.domain.policy.tentative.records import Limit, Tentative
from reviews.domain.policy.tentative.silence import Cause, Silence, silence
from reviews.domain.wording import counted
from reviews.models import Repository
from reviews.queries.findings import triage_queue
from reviews.queries.policy.backtest import decided_history, replayable, suggestion_json
from reviews.queries.policy.enforcement import Enforcement, added_by
from reviews.queries.policy.replay import tried

_INNER = "names", "evidence", "settling"
_OUTCOMES: dict[str, str] = {
    name: name.replace("_", " ").replace("wont", "won't") for name in DECIDED
}


@dataclass
class Entry:
    """One suggestion, with what the page, the command and the API show beside it."""

    suggestion: Suggestion
    shares: Enforcement
    """What it holds back beyond the policy. A prompt cannot be replayed, so it has none."""
    waiting: list[str] = field(default_factory=list)
    """The open findings that a tentative suggestion matches, newest first."""

    @property
    def outlook(self) -> str:
        """For a tentative suggestion, sentences that say what it would take to prove it."""
        found = self.suggestion
        return " ".join(_outlook(found)) if isinstance(found, Tentative) else ""

    def as_json(self) -> dict[str, Any]:
        found = self.suggestion
        row = {"tentative": isinstance(found, Tentative), "by_reviewer": self.shares.as_json()}
        if not isinstance(found, Tentative):
            return suggestion_json(found) | row
        return (
            {key: value for key, value in suggestion_json(found).items() if key not in _INNER}
            | row
            | {
                "evidence": asdict(found.evidence)
                | {"outcomes": found.evidence.outcomes, "open": self.waiting},
                "verdicts_needed": found.settling.verdicts,
                "verdicts_needed_in_all": found.settling.among,
                "stays_tentative": found.settling.limit,
                "outlook": self.outlook,
            }
        )

    def lines(self) -> Iterator[str]:
        found = self.suggestion
        if isinstance(found, Tentative):
            yield f"tentative {found.kind}: {found.subject}"
            yield from (f"  {line}" for line in self._evidence(found))
        else:
            yield (
                f"{found.kind}: {found.subject}. On newer findings it concerns {found.newer.noise} "
                f"of {found.newer.of_noise} noisy and {found.newer.accepted} of "
                f"{found.newer.of_accepted} accepted."
            )
        yield from (f"  {line}" for line in self.shares.lines())
        if "prompts" in found.change:
            yield "  A prompt is only asked of a model, and never enforced."

    def _evidence(self, found: Tentative) -> Iterator[str]:
        seen = found.evidence
        counts = (f"{n:,} {_OUTCOMES[name]}" for name, n in seen.outcomes.items())
        requests = f", on {counted(seen.pull_requests, 'pull request')}" * bool(seen.pull_requests)
        yield f"Verdicts: {', '.join(counts)}{requests}."
        yield f"Examples: {' '.join(found.examples)}"
        yield from (f"Reason given: {reason}" for reason in seen.reasons)
        if seen.protected:
            yield (
                f"With override_keep it also holds back "
                f"{counted(len(seen.protected), 'protected finding')}, "
                f"{len(seen.protected_accepted):,} of them accepted."
            )
        yield self.outlook
        if self.waiting:
            yield f"Still open: {len(self.waiting):,}, such as {' '.join(self.waiting[:3])}"


class _OpenFindings(NamedTuple):
    ids: Sequence[str]
    facts: Sequence[Facts]


class Advice:
    """All the suggestions for one policy, or the reason why there are none.

    `other` is the draft if `policy` is the saved policy, or the reverse. Tentative suggestions
    leave out what either already has.
    """

    def __init__(self, repo: Repository | None, policy: Policy, other: Policy) -> None:
        self.repo, self.policy, self.other = repo, policy, other
        self.history = decided_history(repo)
        self.proven = suggest(self.history, policy)

    @cached_property
    def tentative(self) -> list[Tentative]:
        return tentative(self.history, self.policy, self.proven, self.other)

    def entries(self, with_tentative: bool) -> list[Entry]:
        found = [*self.proven, *(self.tentative if with_tentative else ())]
        rules = self.policy.noise_filter
        filters = {s.id: with_suggestions(rules, [s]) for s in found if "noise_filter" in s.change}
        shares = dict(zip(filters, added_by(self.repo, rules, [*filters.values()]), strict=True))
        return [Entry(one, shares.get(one.id, Enforcement()), self._waiting(one)) for one in found]

    def _waiting(self, found: Suggestion) -> list[str]:
        if not isinstance(found, Tentative):
            return []
        ids, facts = self._open
        rules = NoiseFilter(**found.names, always_keep=self.policy.noise_filter.always_keep)
        return [id for id, reason in zip(ids, Sieve(rules).reasons(facts), strict=True) if reason]

    @cached_property
    def _open(self) -> _OpenFindings:
        """The IDs and facts of the open findings that the policy shows.

        Only a verdict on one of these can help to settle a suggestion.
        """
        queue = (triage_queue() & tried(self.repo)).order_by("-first_seen", "id")
        ids, facts = [], []
        for id, repo_id, *fields in queue.values_list("id", "repo_id", *Facts._fields)[:MINED]:
            ids.append(id)
            facts.append(in_repository(repo_id, Facts._make(fields)))
        held_by = Sieve(self.policy.noise_filter).reasons(facts)
        shown = [index for index, reason in enumerate(held_by) if not reason]
        return _OpenFindings([ids[n] for n in shown], [facts[n] for n in shown])

    @property
    def has_open(self) -> bool:
        return bool(self._open.ids)

    @cached_property
    def silence(self) -> Silence:
        if not self.history and not replayable(self.repo).exists():
            return Silence(Cause.NO_FINDINGS)
        filters = self.policy.noise_filter, self.other.noise_filter
        return silence(self.history, filters, bool(self.tentative))

    @property
    def why_empty(self) -> str:
        """Why nothing is proven. If nothing is tentative either, it explains that too."""
        said = _explanations()[self.silence.cause] % {
            "count": f"{self.silence.part:,}",
            "total": f"{self.silence.total:,}",
        }
        return " ".join([said, *self._more_verdicts()])

    def _more_verdicts(self) -> Iterator[str]:
        if self.silence.cause not in (Cause.TOO_FEW, Cause.FEW_REQUESTS):
            return
        if count := len(self._open.ids):
            yield ngettext(
                "%(count)s finding is waiting for a verdict in triage.",
                "%(count)s findings are waiting for a verdict in triage.",
                count,
            ) % {"count": f"{count:,}"}
        if self.repo and not self.repo.source:
            yield _("Add the repository's git history, and merged code will give verdicts too.")
        elif not count:
            yield _("Sync or import more reviews to get more verdicts.")


def _explanations() -> dict[Cause, str]:
    return {
        Cause.NO_FINDINGS: _(
            "There are no findings from bots or tools yet. Connect a forge or import a report."
        ),
        Cause.HELD_BACK: _(
            "The policy or its draft already holds back %(count)s of the %(total)s findings that "
            "were refused or ignored."
        ),
        Cause.TOO_FEW: _(
            "There is too little data: %(count)s of the %(total)s verdicts that a proven "
            "suggestion needs."
        ),
        Cause.ACCEPTED: _(
            "The team accepted %(count)s of %(total)s findings, so there is little noise to remove."
        ),
        Cause.PROTECTED: _(
            "“Always keep” protects %(count)s of the %(total)s findings that were refused or "
            "ignored. No group of them is clearly unwanted enough to override that protection."
        ),
        Cause.FEW_REQUESTS: _(
            "%(count)s of the %(total)s findings that were refused or ignored are on one or two "
            "changes, which says more about those changes than about the comments."
        ),
        Cause.SPREAD: _(
            "%(count)s of %(total)s findings were refused or ignored, but they are spread too "
            "evenly: no comment, category or folder stands out enough for a safe rule."
        ),
        Cause.UNPROVEN: _(
            "%(count)s of %(total)s findings were refused or ignored, but no rule passes the test "
            "for a proven suggestion."
        ),
    }


def _outlook(found: Tentative) -> Iterator[str]:
    verdicts, among, limit = found.settling.verdicts, found.settling.among, found.settling.limit
    if found.evidence.beyond_proven < found.evidence.decided:
        yield _(
            "Other rules already hold back some of them, so this rule is judged on the remaining "
            "%s."
        ) % (f"{found.evidence.beyond_proven:,}")
    if verdicts is None:
        yield _(
            "At the present rates, more verdicts would not settle it: such findings are too rare, "
            "or too few others are accepted to compare them with."
        )
        return
    if not verdicts:
        yield _("There are already enough verdicts to rule out chance.")
    else:
        proving = ngettext(
            "About %(count)s more verdict on such findings would prove it.",
            "About %(count)s more verdicts on such findings would prove it.",
            verdicts,
        )
        settling = ngettext(
            "About %(count)s more verdict on such findings would rule out chance.",
            "About %(count)s more verdicts on such findings would rule out chance.",
            verdicts,
        )
        yield (settling if limit else proving) % {"count": f"{verdicts:,}"}
        yield (
            _("At the present rates, that takes %s more verdicts on findings of all kinds.")
            % f"{among:,}"
        )
    if limit:
        yield _limits()[limit]


def _limits() -> dict[Limit, str]:
    return {
        Limit.COST: _(
            "It stays tentative, because it loses more accepted findings than a proven rule may."
        ),
        Limit.WONT_FIX: _(
            "It stays tentative, because a comment that the team won't fix may still be right."
        ),
        Limit.OVERRIDE: _("It stays tentative, because it holds back protected findings."),
        Limit.WORDING: _(
            "It stays tentative, because it matches by wording, and a useful comment could be "
            "worded the same way."
        ),
        Limit.PROMPT: _("It stays tentative, because history cannot show what a prompt does."),
        Limit.OTHER: _(
            "It stays tentative, because it misses another condition for a proven rule."
        ),
    }
