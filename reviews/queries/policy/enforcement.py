"""For each reviewer, how much of what a filter holds back is enforced, and how much only asked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from reviews.domain.policy.schema import NoiseFilter
from reviews.domain.wording import one_line
from reviews.formats.targets.registry import TARGETS
from reviews.models import Repository
from reviews.queries.policy.means import ENFORCING, Means, Routes
from reviews.queries.policy.replay import Batch, Replay, newest_rows

NEWEST = 10_000
NAMED_REVIEWERS = 20


@dataclass
class Share:
    """How many of one reviewer's findings a filter matches, counted by `Means`."""

    reviewer: str
    by_means: Counter[str] = field(default_factory=Counter)

    @property
    def enforced(self) -> int:
        return sum(self.by_means[means] for means in ENFORCING)

    @property
    def asked(self) -> int:
        return self.by_means[Means.ASKED]

    @property
    def unreached(self) -> int:
        return self.by_means[Means.UNREACHED]

    @property
    def how(self) -> str:
        """What enforces it, such as "2 by its own settings"."""
        words = {
            Means.KEY: _("%s by its own settings"),
            Means.GATE: _("%s by ocr-web's bot or the gate"),
            Means.MODERATION: _("%s by moderation"),
        }
        return ", ".join(said % f"{n:,}" for m, said in words.items() if (n := self.by_means[m]))

    @property
    def figures(self) -> str:
        return f"{self.enforced:,} enforced, {self.asked:,} only asked" + (
            f", {self.unreached:,} not reached" if self.unreached else ""
        )


@dataclass
class Enforcement:
    """For each reviewer, how many of a filter's matches are enforced, only asked or not reached."""

    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    assumed: Mapping[str, str] = field(default_factory=dict)
    """Reviewers' targets that count as published to, since a repository has chosen none yet."""

    def __iter__(self) -> Iterator[Share]:
        """The reviewer with the most findings held back comes first."""
        shares = (Share(*pair) for pair in self.counts.items())
        return iter(sorted(shares, key=lambda share: (-share.by_means.total(), share.reviewer)))

    def __len__(self) -> int:
        return len(self.counts)

    def add(self, replay: Replay, batch: Batch, held_before: Sequence[object] = ()) -> None:
        """Count the findings in `batch` that `replay` holds back.

        To count only what a change adds, give the rule that held back each finding before it.
        """
        held_by = replay.held_by(batch)
        before = held_before or [None] * len(held_by)
        rows = zip(batch.facts, before, held_by, replay.means(batch, held_by), strict=True)
        for facts, old_rule, rule, means in rows:
            if rule and not old_rule:
                self.counts[facts.reviewer][means] += 1

    @property
    def total(self) -> Share:
        return Share("", sum(self.counts.values(), Counter()))

    @property
    def caveats(self) -> list[str]:
        """Sentences that state the assumptions behind the figures."""
        means, said = self.total.by_means, []
        needed = {self.assumed.get(s.reviewer) for s in self if s.asked or s.by_means[Means.KEY]}
        if labels := [target.LABEL for name, target in TARGETS.items() if name in needed]:
            said.append(_("This assumes that you publish to %s.") % ", ".join(labels))
        if means[Means.GATE]:
            said.append(_("The gate filters only the reports that CI passes through it."))
        if means[Means.MODERATION]:
            said.append(
                _("Moderation leaves a random share visible, to measure what a rule costs.")
            )
        if means[Means.UNREACHED]:
            said.append(
                _("A reviewer is not reached when it reads no published file that holds the rule.")
            )
        return said

    def lines(self) -> list[str]:
        """A line for each reviewer, for a terminal or a commit message."""
        shares = list(self)
        lines = [
            f"{one_line(share.reviewer)}: {share.figures}" + (share.how and f" ({share.how})")
            for share in shares[:NAMED_REVIEWERS]
        ]
        if rest := shares[NAMED_REVIEWERS:]:
            together = Share("", sum((share.by_means for share in rest), Counter()))
            lines.append(f"{len(rest):,} more: {together.figures}")
        return lines

    def as_json(self) -> dict[str, dict[str, int]]:
        """Two counts for each reviewer. `advisory` includes the findings that are not reached."""
        return {
            share.reviewer: {"enforced": share.enforced, "advisory": share.asked + share.unreached}
            for share in self
        }


def added_by(
    repo: Repository | None, rules: NoiseFilter, changed: Sequence[NoiseFilter]
) -> list[Enforcement]:
    """For each filter in `changed`, what it holds back that `rules` does not.

    Only the newest findings are read, because the Suggestions page compares many filters.
    """
    if not changed:
        return []
    routes, batches = Routes(repo), newest_rows(repo, NEWEST)
    was = Replay(repo, rules, routes)
    before = [was.held_by(batch) for batch in batches]
    results = []
    for other in changed:
        replay, result = Replay(repo, other, routes), Enforcement(assumed=routes.assumed)
        for batch, earlier in zip(batches, before, strict=True):
            result.add(replay, batch, held_before=earlier)
        results.append(result)
    return results
