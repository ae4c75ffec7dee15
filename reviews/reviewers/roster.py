"""Load maintainers' corrections to logins' kinds and names."""

from reviews.domain.findings.accounts import Named, Roster
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.reviewers.models import Reviewer


def current_roster() -> Roster:
    rows = Reviewer.objects.values_list("key", "name", "kind")
    return Roster({key: Named(name, ReviewerKind(kind)) for key, name, kind in rows})
