"""A daily step that keeps guide edits attached to their entries as new findings arrive."""

from datetime import timedelta
from functools import lru_cache

from django.utils import timezone

from knowledge.curating.models import GuideEdit
from reviews.domain.progress import Progress, silent

EVERY = timedelta(days=1)


def follow_history(progress: Progress = silent) -> None:
    """Add to each edit's anchors the findings that have joined its entry.

    A guide reads only recent findings. Without this step, an edit would lose its entry once the
    findings that it was made on grew too old.
    """
    now = timezone.now()
    due = GuideEdit.objects.filter(retired_at=None, followed_at__lt=now - EVERY)
    if not due.exists():
        return
    # Every command comes here, and loading the guide would slow them all.
    from knowledge.curating.applying import anchors_of
    from knowledge.curating.matching import Anchor
    from knowledge.queries.guide.compose import unedited
    from knowledge.queries.guide.parts import Area

    remembered = lru_cache(2)(unedited)
    for edit in due.select_related("repo").order_by("repo", "folder"):
        anchors = [Anchor(*anchor) for anchor in edit.anchors]
        if any(anchor.findings for anchor in anchors):
            area = Area(edit.repo, edit.folder)
            items = [i for s in remembered(area).sections if s.key == edit.section for i in s.items]
            anchors = [a.grown(items).stored() for a in anchors_of([edit], area, remembered)[edit]]
        GuideEdit.objects.filter(pk=edit.pk).update(anchors=anchors, followed_at=now)
