"""Strip prompts, answers and tool output from old traces. Their findings and timelines stay."""

import zlib
from contextlib import nullcontext, suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.domain.findings.records import EventKind, Reading, RunRecord
from reviews.formats import registry
from reviews.formats.intake.allowance import waived
from reviews.models import Artifact, Subject, TraceEvent
from reviews.models.bulk import chunks
from reviews.reviewers.roster import current_roster
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.locks import lock_rows

BULKY = EventKind.PROMPT, EventKind.ANSWER, EventKind.TOOL_CALL, EventKind.TEXT
_EMPTIED = {"body": "", "result": ""}


def reading_of(artifact: Artifact) -> Reading:
    if artifact.is_stripped:
        return Reading.model_validate_json(artifact.content)
    # Only a file that has been read before has a format.
    with waived() if artifact.format else nullcontext():
        return registry.read(artifact.content, artifact.name, current_roster())


def strip_old_traces() -> None:
    if not settings.TRACE_DAYS:
        return
    limit = timezone.now() - timedelta(days=settings.TRACE_DAYS)
    steps = TraceEvent.objects.filter(run__artifacts=OuterRef("pk"), kind__in=BULKY)
    whole = Artifact.objects.filter(state=Artifact.State.IMPORTED, is_stripped=False)
    due = whole.filter(Exists(steps)).exclude(runs__seen_at__gte=limit)
    for pk in list(due.values_list("pk", flat=True)):
        # It may have been removed since, or be unreadable to this release.
        with suppress(Artifact.DoesNotExist, UserError):
            _strip(whole.get(pk=pk))


def _strip(artifact: Artifact) -> None:
    """Replace a stored trace with what was parsed from it, so `rebuild` keeps its findings."""
    reading = reading_of(artifact)
    lean = reading.model_copy(update={"runs": tuple(map(_lean, reading.runs))})
    content = lean.model_dump_json(exclude_defaults=True).encode()
    stored = {"compressed": zlib.compress(content), "size": len(content), "is_stripped": True}

    def empty(ids: list[int]) -> None:
        for some in chunks(ids):
            TraceEvent.objects.filter(pk__in=some).update(**_EMPTIED)

    # The file is marked last, so that the next tidy finishes the work after a kill.
    steps = TraceEvent.objects.filter(run__artifacts=artifact, kind__in=BULKY)
    in_batches(list(steps.values_list("pk", flat=True)), empty)
    with transaction.atomic():
        lock_rows(artifact.repo)
        Artifact.objects.filter(pk=artifact.pk).update(**stored)
        announce(artifact.repo_id, Subject.RUN, artifact.runs.values_list("id", flat=True))


def _lean(run: RunRecord) -> RunRecord:
    events = (e.model_copy(update=_EMPTIED) if e.kind in BULKY else e for e in run.events)
    return run.model_copy(update={"events": tuple(events)})
