"""Each time that a finding was raised on the forge, and where that can be read."""

from dataclasses import dataclass

from reviews.models import Finding, Posting
from reviews.pull_requests.posts import address_of

SHOWN = 20


@dataclass(frozen=True)
class Raising:
    """One time that a finding was posted, with links to that comment."""

    posting: Posting
    post_url: str
    """The URL on this site of the post that it was read from, if any."""
    forge_url: str
    is_deleted: bool


def raisings_of(finding: Finding) -> list[Raising]:
    """The first `SHOWN` times that a finding was posted, oldest first."""
    postings = list(finding.postings.order_by("posted_at", "id")[:SHOWN])
    comments = finding.repo.comments.filter(source_id__in=[one.thread_id for one in postings])
    records = {comment.source_id: comment.record for comment in comments}
    found = []
    for one in postings:
        record = records.get(one.thread_id)
        place = one.post_id and address_of(finding.repo.name, one.pull_request, one.post_id)
        is_deleted = bool(record and record.deleted)
        found.append(Raising(one, place, record.url if record else "", is_deleted))
    return found
