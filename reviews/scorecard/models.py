"""What reviewers cost."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped, among


class Price(Scoped):
    """What one reviewer costs in one repository or, with none, in all of them together."""

    class Per(models.TextChoices):
        MONTH = "month", _("for each month")
        PULL_REQUEST = "pull-request", _("for each pull request")

    repo = models.ForeignKey(Repository, models.CASCADE, null=True, blank=True, related_name="+")
    # A `Finding.reviewer`.
    reviewer = models.CharField(max_length=200)
    amount = models.DecimalField(max_digits=12, decimal_places=4)
    per = models.CharField(max_length=12, choices=Per)
    # Only a label: nothing is converted.
    currency = models.CharField(max_length=8)

    class Meta:
        ordering = ["reviewer", "id"]
        constraints = [
            models.UniqueConstraint(fields=["repo", "reviewer"], name="price_once"),
            models.UniqueConstraint(
                fields=["reviewer"], condition=models.Q(repo=None), name="overall_price_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.figure} {self.currency} {self.get_per_display()}"

    @property
    def figure(self) -> str:
        return f"{self.amount.normalize():,f}"

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """The SQL condition that a price is visible.

        One for all repositories needs access to all.
        """
        return among(f"{row}.repo_id", ids)
