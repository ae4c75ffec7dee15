"""A numbered log of which rows changed. Caches such as the search index read it to catch up."""

import uuid

from django.db import models
from django.utils import timezone


class Subject(models.TextChoices):
    """What changed, and what `Change.ids` then holds."""

    COMMIT = "commit"  # SHAs
    NOTE = "note"  # SHAs of the commits whose notes changed
    FINDING = "finding"  # finding ids
    RUN = "run"  # run ids
    REQUEST = "request"  # numbers of the pull requests whose description or posts changed
    DECISION = "decision"  # row ids, as for the next two
    PATTERN = "pattern"
    PIN = "pin"
    REPOSITORY = "repository"  # nothing: all of the repository must be read again


class ChangeCounter(models.Model):
    """The one row that hands out the numbers of `Change`.

    A writer locks it until commit, so numbers become visible in order. A PostgreSQL sequence would
    not guarantee that.
    """

    value = models.PositiveBigIntegerField(default=0)
    # Differs between databases, so that a cache can tell that it followed another one.
    epoch = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return str(self.value)


class Change(models.Model):
    """A record that some rows were added, changed or deleted. `seq` has no gaps."""

    seq = models.PositiveBigIntegerField(primary_key=True)
    # Not a foreign key: the news that a repository is gone must outlive it.
    repo_id = models.BigIntegerField()
    subject = models.CharField(max_length=12, choices=Subject)
    ids = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.seq} {self.subject}"
