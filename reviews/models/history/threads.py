"""Pull requests and their review comments, rebuilt from artifacts on demand."""

from django.db import models

from reviews.domain.findings.threads import CommentKind, CommentRecord, Placement, RequestState
from reviews.models.columns import choices
from reviews.models.history.findings import Finding
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class PullRequest(Scoped):
    """A stored `domain.findings.threads.RequestRecord`."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="requests", db_index=False)
    number = models.PositiveIntegerField()
    # Empty when no source has said.
    state = models.CharField(max_length=8, choices=choices(RequestState), default="open")
    title = models.TextField(blank=True)
    description = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    url = models.TextField(blank=True)
    branch = models.CharField(max_length=200, blank=True)
    head = models.CharField(max_length=200, blank=True)
    merge_commit = models.CharField(max_length=200, blank=True)
    merged_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField(null=True, blank=True)

    # Its threads are to be fetched again. These marks are what lets a sync resume.
    needs_refresh = models.BooleanField(default=False)
    refreshed_at = models.DateTimeField(null=True, blank=True)
    # A hash of the threads as last fetched, so that an unchanged answer is not stored again.
    digest = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "number"], name="request_once")]

    def __str__(self) -> str:
        return f"#{self.number}"


class Comment(Scoped):
    """One comment on a pull request, or one entry that was split out of a bot's post."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="comments", db_index=False)
    source_id = models.CharField(max_length=200)
    thread_id = models.CharField(max_length=200)
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    # A dumped `domain.findings.threads.CommentRecord`, without its defaults.
    data = models.JSONField()
    # When it was written, or `domain.dates.UNDATED`.
    seen_at = models.DateTimeField()
    kind = models.CharField(max_length=12, choices=choices(CommentKind), default="inline")
    author = models.CharField(max_length=200, blank=True, default="")
    # A reviewer's post in a layout that is not understood, so it may hold findings.
    unread = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "source_id"], name="comment_once")]
        indexes = [
            models.Index(fields=["repo", "thread_id"]),
            models.Index(fields=["repo", "pull_request"]),
            models.Index(fields=["repo"], condition=models.Q(unread=True), name="comment_unread"),
            models.Index(
                fields=["repo", "author", "seen_at"],
                condition=models.Q(kind="review"),
                name="comment_review",
            ),
        ]

    def __str__(self) -> str:
        return self.source_id

    @property
    def record(self) -> CommentRecord:
        return CommentRecord.model_validate(self.data)


class Posting(Scoped):
    """One time that a finding was raised on the forge: a thread, an entry or an annotation.

    The columns after `finding` mean what those of `domain.findings.repeats.Raised` mean.
    """

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="postings", db_index=False)
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="postings")
    thread_id = models.CharField(max_length=200)
    post_id = models.CharField(max_length=200, blank=True)
    placement = models.CharField(max_length=8, choices=choices(Placement))
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    reviewer = models.CharField(max_length=200)
    by_person = models.BooleanField(default=False)
    posted_at = models.DateTimeField()
    commit = models.CharField(max_length=200, blank=True)
    path = models.TextField(blank=True)
    line_start = models.PositiveIntegerField(null=True, blank=True)
    line_end = models.PositiveIntegerField(null=True, blank=True)
    words = models.CharField(max_length=32)
    title = models.TextField(blank=True)
    code = models.CharField(max_length=32, blank=True)
    is_repeat = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "thread_id"], name="posting_once")]
        indexes = [models.Index(fields=["repo", "pull_request"])]

    def __str__(self) -> str:
        return self.thread_id


class Opinion(Scoped):
    """The judge's cached answer to one question, so that the model is called only once."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="opinions", db_index=False)
    key = models.CharField(max_length=32)
    model = models.CharField(max_length=200)
    answer = models.TextField(blank=True)
    # Until it is answered, how many times asking has failed.
    failures = models.PositiveIntegerField(default=0)
    asked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "key"], name="opinion_once")]

    def __str__(self) -> str:
        return self.answer
