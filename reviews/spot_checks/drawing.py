"""Draw a spot check's sample, and extend it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.outcomes.periods import Period
from reviews.domain.outcomes.verdicts import Basis, Outcome, deciding
from reviews.models import Finding, Repository
from reviews.queries.clustering import Clustering
from reviews.queries.counts import REPO, counts
from reviews.queries.evidence import standing_evidence
from reviews.queries.filters import Rows
from reviews.queries.metrics import Selection
from reviews.queries.sparse import read_in_bulk
from reviews.scoping import current
from reviews.services import audit
from reviews.services.locks import lock_rows
from reviews.spot_checks.models import MOST_PICKS, ROUND, SpotCheck, SpotPick, SpotPopulation

# Within this time, starting the same check again resumes the unfinished one.
RESUMED_WITHIN = timedelta(days=1)


def draw(
    actor: str,
    reviewer: str = "",
    category: str = "",
    kind: str = "",
    period: str = "",
    among: Collection[int] | None = None,
) -> tuple[SpotCheck, bool]:
    """Start a spot check, or resume the same unfinished one. Returns it, and whether it is new.

    The sample comes from all repositories in scope, or from those whose IDs are in `among`.
    """
    if bool(reviewer) == bool(category):
        raise UserError(_("Choose either a reviewer or a category to check."))
    subject = {"reviewer": storable(reviewer)} if reviewer else {"category": category}
    view = {
        "kind": "all" if reviewer else kind or "ai",
        "period": "" if period == Period.ALL else period,
    }
    in_scope = Repository.objects.filter(removing_since=None).order_by("pk")
    repos = [repo for repo in in_scope if among is None or repo.pk in among]
    with current.limited_to(repo.pk for repo in repos):
        # Reading comes first, so that no writer waits for it.
        selection = Selection(view)
        rows = read_in_bulk(selection.rows.filter(**subject))
        populations = _populations(selection, subject, rows, repos)
        ids = list(rows.order_by("?").values_list("pk", flat=True)[:MOST_PICKS])
        with transaction.atomic():
            for repo in repos[:1]:
                lock_rows(repo)
            if unfinished := _unfinished(subject | view, repos):
                return unfinished, False
            if not (picks := _picks(ids)):
                raise UserError(_("There are no such findings to check. Try a longer period."))
            size = min(ROUND, len(picks))
            check = SpotCheck.objects.create(**subject, **view, last_number=size, actor=actor)
            parts: list[SpotPopulation | SpotPick] = [*populations, *picks]
            for part in parts:
                part.spot_check = check
            SpotPopulation.objects.bulk_create(populations)
            SpotPick.objects.bulk_create(picks)
            log(check, actor, "draw", f"{size} findings")
    return check, True


def _unfinished(asked: dict[str, str], repos: Sequence[Repository]) -> SpotCheck | None:
    recent = SpotCheck.objects.filter(**asked, drawn_at__gt=timezone.now() - RESUMED_WITHIN)
    for check in recent:
        if check.populations.count() == len(repos) and check.sample.filter(answer="").exists():
            return check
    return None


def _populations(
    selection: Selection, subject: dict[str, str], rows: Rows, repos: Sequence[Repository]
) -> list[SpotPopulation]:
    [(column, wanted)] = subject.items()
    outcomes: dict[str, dict[str, int]] = defaultdict(dict)
    # Rollups can group by a reviewer, though they cannot filter by one.
    for (key, repo, outcome), count in counts(selection.filters, column, REPO, "outcome").items():
        if key == wanted:
            outcomes[repo][outcome] = count
    requests: dict[int, dict[object, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))
    total = sum(count for counted in outcomes.values() for count in counted.values())
    found = Clustering(rows, bases=(), columns=["repo_id"], total=total).found
    for (request, outcome, _basis, (repo_id,)), count in found.items():
        requests[repo_id][request][outcome == Outcome.ACCEPTED] += count
    return [
        SpotPopulation(
            repo=repo,
            outcomes=outcomes[repo.name],
            requests=[(n[True], n.total()) for n in requests[repo.pk].values()],
        )
        for repo in repos
    ]


def _picks(ids: Sequence[str]) -> list[SpotPick]:
    """Build the sample's rows, leaving out any finding that was deleted since it was drawn."""
    findings = Finding.objects.only("outcome", "repo", "pull_request", "change").in_bulk(ids)
    standing = standing_evidence(ids)
    picks = []
    for number, one in enumerate(filter(None, map(findings.get, ids)), 1):
        read = deciding(item for item in standing[one.id] if item.basis != Basis.MANUAL)
        picks.append(
            SpotPick(
                number=number,
                finding=one,
                request=f"{one.repo_id}:{one.pull_request or one.change or one.id}",
                outcome=one.outcome,
                inferred=read.outcome if read else Outcome.OPEN,
            )
        )
    return picks


@transaction.atomic
def extend(check: SpotCheck, actor: str) -> int:
    """Add a round to a finished check, and say how many findings that is. Safe to call twice."""
    if check.sample.filter(answer="").exists():
        return 0
    waiting = check.picks.filter(number__gt=check.last_number)
    if not (numbers := list(waiting.values_list("number", flat=True)[:ROUND])):
        raise UserError(_("This spot check has no more findings. Start a new one."))
    unchanged = SpotCheck.objects.filter(pk=check.pk, last_number=check.last_number)
    is_first = unchanged.update(last_number=numbers[-1])
    check.refresh_from_db()
    if not is_first:
        return 0
    log(check, actor, "extend", f"{len(numbers)} more findings")
    return len(numbers)


def log(check: SpotCheck, actor: str, action: str, detail: str) -> None:
    """Write an audit entry. It names no reviewer or finding, as a check may span repositories."""
    parts = list(check.populations.select_related("repo")[:2])
    repo = parts[0].repo if len(parts) == 1 else None
    audit.log(actor, f"spot_check.{action}", f"{check.pk}: {detail}", repo)
