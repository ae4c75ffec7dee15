"""Write the audit log."""

from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.models import AuditEntry, Repository

OPERATOR = "command line"
MAX_DETAIL_CHARS = 2000


def log(actor: str, action: str, detail: object = "", repo: Repository | None = None) -> None:
    """Record a change. Give a new `action` a sentence in `ocr_web.operations.audit_wordings`."""
    text = storable(str(detail))[:MAX_DETAIL_CHARS]
    AuditEntry.objects.create(actor=actor[:MAX_NAME_CHARS], action=action, detail=text, repo=repo)
