"""Find the findings that a stored file holds."""

from reviews.models import Artifact, Occurrence
from reviews.models.bulk import chunks
from reviews.services.collect.discussions import finding_id_of
from reviews.services.collect.retention import reading_of


def finding_ids_in(artifact: Artifact) -> list[str]:
    """List the IDs of a file's findings: by path and line for a report, in order for a dump."""
    if artifact.state != Artifact.State.IMPORTED or not artifact.findings:
        return []
    made = Occurrence.objects.filter(run__artifacts=artifact)
    in_runs = made.order_by("path", "finding__line_start", "finding_id").values_list("finding")
    if ids := [id for (id,) in in_runs]:
        return list(dict.fromkeys(ids))
    comments = reading_of(artifact).discussion.comments
    firsts = [comment.thread_id for comment in comments if comment.opens_finding]
    postings = artifact.repo.postings.values_list("thread_id", "finding")
    owners = {t: id for some in chunks(firsts) for t, id in postings.filter(thread_id__in=some)}
    return list(dict.fromkeys(owners.get(t) or finding_id_of(artifact.repo, t) for t in firsts))
