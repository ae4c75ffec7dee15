"""Production errors, and the findings that may have warned of them."""

from django.db import models
from django.urls import reverse

from reviews.domain.links.errors import Frame, Match
from reviews.models.columns import choices
from reviews.models.connections import Connection
from reviews.models.history.findings import Finding
from reviews.scoping.rows import Scoped, among


class Incident(Scoped):
    """A production error from Sentry: a stored `ErrorEvent`. Pages call it an error."""

    event_id = models.CharField(max_length=200, unique=True)
    issue_id = models.CharField(max_length=200, blank=True, db_index=True)
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    title = models.CharField(max_length=200, blank=True)
    url = models.TextField(blank=True)
    release = models.CharField(max_length=200, blank=True)
    commit = models.CharField(max_length=200, blank=True)
    occurred_at = models.DateTimeField(db_index=True)
    # False when the event states no time. `occurred_at` is then when it arrived here.
    has_time = models.BooleanField(default=True)
    frames = models.JSONField(default=list)
    matched_at = models.DateTimeField(null=True)

    # Set on an answer that was worked out but not stored, in place of the rows of `leads`.
    unsaved_leads: "list[Lead] | None" = None

    class Meta:
        ordering = ["-occurred_at", "-id"]

    def __str__(self) -> str:
        place = next((frame.function or frame.path for frame in self.stack), "")
        return " · ".join(filter(None, [self.title, place])) or self.event_id

    def get_absolute_url(self) -> str:
        return reverse("incident", args=[self.pk])

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """Return the SQL condition for who may see an error, whose stack trace quotes code.

        Only its matches say which repository that code is from. An error is visible in each
        repository where it has a strong or a confirmed match. With only weak matches, the reader
        needs access to all their repositories. With no match, the reader needs access to every
        repository.
        """
        leads = (
            "EXISTS (SELECT 1 FROM reviews_lead tie JOIN reviews_finding tied "
            f"ON tied.id = tie.finding_id WHERE tie.incident_id = {row}.id AND {{}})"
        ).format
        ours = among("tied.repo_id", ids)
        strong = f"(tie.state = '{Lead.State.CONFIRMED}' OR tie.\"match\" <> '{Match.FILE}')"
        has_strong, has_other = leads(f"{ours} AND {strong}"), leads(f"NOT {ours}")
        return f"({has_strong} OR ({leads(ours)} AND NOT {has_other}))"

    @property
    def is_stored(self) -> bool:
        return self.unsaved_leads is None

    @property
    def is_only_an_id(self) -> bool:
        return not (self.frames or self.title or self.has_time)

    @property
    def stack(self) -> list[Frame]:
        return [Frame(**frame) for frame in self.frames]


class Lead(Scoped):
    """A match between an error and a finding. A maintainer can confirm or dismiss it."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="leads")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="leads")
    match = models.CharField(max_length=8, choices=choices(Match))
    # The frame that it matched, as `path:line` in the release.
    place = models.TextField(blank=True)
    rank = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    decided_by = models.CharField(max_length=200, blank=True)

    owners = ("finding", "incident")

    class Meta:
        ordering = ["rank", "id"]

    def __str__(self) -> str:
        return f"{self.finding_id} {self.match}"

    @property
    def is_weak(self) -> bool:
        return self.match == Match.FILE

    @property
    def is_standing(self) -> bool:
        """Whether the match counts: it is confirmed, or it is strong and not dismissed."""
        is_believed = self.state == self.State.PROPOSED and not self.is_weak
        return is_believed or self.state == self.State.CONFIRMED
