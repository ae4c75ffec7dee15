"""Find out how far one repository has come towards an enforced policy."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from reviews.domain.outcomes.rates import Tally
from reviews.domain.policy.schema import NoiseFilter
from reviews.formats.config import policy_file
from reviews.models import Finding, PolicyVersion, Publication, Repository, Tuning
from reviews.queries.metrics import Selection
from reviews.queries.policy.enforcement import Enforcement, Share
from reviews.queries.policy.means import Routes
from reviews.queries.policy.replay import Replay, newest_rows
from reviews.queries.policy.versions import Standing, current_text, standings

# The overview replays the policy on this many findings, so its speed does not depend on history.
RECENT_FINDINGS = 500


def furthest_along(repos: QuerySet[Repository]) -> Repository | None:
    """The repository that the checklist follows. A real one always comes before the sample."""
    annotated = repos.annotate(
        is_live=Exists(Tuning.objects.filter(repo=OuterRef("pk"), live__isnull=False)),
        has_policy=Exists(PolicyVersion.objects.filter(repo=OuterRef("pk"))),
        has_findings=Exists(Finding.objects.filter(repo=OuterRef("pk"))),
    )
    return annotated.order_by("is_sample", "-has_findings", "-is_live", "-has_policy", "pk").first()


@dataclass(frozen=True)
class Progress:
    """The facts that the checklist needs. Each is looked up only when a step asks for it."""

    repo: Repository

    @cached_property
    def findings(self) -> Tally:
        """All the findings that a noise filter could apply to."""
        return self._selection().total()

    @cached_property
    def standing(self) -> Standing:
        return standings([self.repo])[0]

    @property
    def superseded(self) -> PolicyVersion | None:
        """The live version, if a newer one is still waiting to be published or merged."""
        live, waits = self.standing.tuning.live, self.standing.state in ("draft", "proposed")
        return live if waits and live != self.standing.newest else None

    @cached_property
    def rules(self) -> NoiseFilter:
        """The newest noise filter."""
        return policy_file.parse(current_text(self.repo)).noise_filter

    @cached_property
    def live_rules(self) -> NoiseFilter:
        """The noise filter on the default branch. It is empty if the files there have drifted."""
        if self.superseded:
            return policy_file.parse(self.superseded.text).noise_filter
        return self.rules if self.standing.state == "live" else NoiseFilter()

    @property
    def has_rules(self) -> bool:
        return self.is_live or self.rules != NoiseFilter()

    @property
    def is_live(self) -> bool:
        return self.live_rules != NoiseFilter()

    @cached_property
    def enforcement(self) -> Enforcement:
        """What the live filter holds back of the recent findings."""
        replay = Replay(self.repo, self.live_rules, Routes(self.repo, self._live_targets()))
        found = Enforcement()
        for batch in newest_rows(self.repo, RECENT_FINDINGS):
            found.add(replay, batch)
        return found

    @property
    def gap(self) -> Share | None:
        """The busiest reviewer for which the filter is enforced on under half of its matches."""
        gaps = (one for one in self.enforcement if one.enforced < one.asked + one.unreached)
        return next(gaps, None)

    @property
    def is_enforced(self) -> bool:
        return self.is_live and self.findings.findings > 0 and self.gap is None

    def categories_since_going_live(self) -> list[Tally]:
        """The findings from the day after the policy went live, counted by category."""
        version = self.standing.newest
        if not version or not version.live_at:
            return []
        next_day = version.live_at.date() + timedelta(days=1)
        return self._selection(after=next_day.isoformat()).tallies("category")

    def _live_targets(self) -> list[str]:
        """The reviewers whose config files were published with the live version."""
        if not self.superseded:
            return list(self.standing.tuning.targets)
        pushed = self.repo.publications.filter(state=Publication.State.PUSHED)
        last = pushed.filter(version__number__lte=self.superseded.number).first()
        return last.targets if last else []

    def _selection(self, after: str = "") -> Selection:
        return Selection({"repo": self.repo.name, "kind": ["ai", "tool"], "after": after})
