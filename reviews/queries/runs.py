"""Select runs, and the steps of their traces."""

from collections.abc import Iterable, Mapping

import django_filters as filters
from django.db.models import Count, QuerySet
from django.utils.translation import gettext_lazy as _

from reviews.domain.findings.records import RunStatus
from reviews.models import Occurrence, Run, TraceEvent
from reviews.models.columns import choices
from reviews.queries.filters import NameFilter, Rows, ScopedFilter


def all_runs() -> QuerySet[Run]:
    return Run.objects.select_related("repo").order_by("-seen_at", "id")


def count_unfinished(by_status: Mapping[str, int]) -> int:
    """How many runs failed, reviewed only part of the change, or recorded no end."""
    unfinished = RunStatus.FAILED, RunStatus.PARTIAL, RunStatus.INCOMPLETE
    return sum(by_status.get(status, 0) for status in unfinished)


def finding_counts(runs: Iterable[Run]) -> dict[str, int]:
    """The number of findings by run ID. A run with no findings is left out."""
    reported = Occurrence.objects.filter(run__in=runs).values_list("run")
    return dict(reported.annotate(Count("finding", distinct=True)))


def stored_steps(named: Iterable[tuple[str, str]]) -> dict[tuple[str, str], TraceEvent]:
    """Look up trace steps by run ID and key. A report that came without its trace has none."""
    wanted = {(run_id, key) for run_id, key in named if run_id and key}
    run_ids, keys = {run_id for run_id, _key in wanted}, {key for _run_id, key in wanted}
    steps = TraceEvent.objects.filter(run__in=run_ids, key__in=keys).only("run", "key")
    return {(step.run_id, step.key): step for step in steps if (step.run_id, step.key) in wanted}


class RunFilter(ScopedFilter):
    time_field = "seen_at"

    status = filters.MultipleChoiceFilter(
        choices=choices(RunStatus), distinct=False, label=_("Status")
    )
    tool = NameFilter(label=_("Tool"))
    commit = filters.CharFilter(lookup_expr="startswith", label=_("Commit"))
    finding = filters.CharFilter(method="with_finding", label=_("Finding"))

    class Meta:
        model = Run
        fields: list[str] = []

    def everything(self) -> Rows:
        return all_runs()

    def with_finding(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(id__in=Occurrence.objects.filter(finding_id=value).values("run"))
