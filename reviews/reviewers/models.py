"""The table of maintainers' corrections to a login's kind and name."""

from django.db import models

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.models.columns import choices


class Reviewer(models.Model):
    """The kind and name that a maintainer set for a login. It applies in every repository."""

    # A `Finding.account`, as `domain.findings.accounts.account_key` spells it.
    key = models.CharField(max_length=200, unique=True)
    account = models.CharField(max_length=200)
    kind = models.CharField(max_length=8, choices=choices(ReviewerKind))
    # Empty keeps the name that the source gives.
    name = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return self.account
