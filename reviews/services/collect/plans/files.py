"""Plan all that one stored file adds, and mark the file as imported at the end."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.db.models import QuerySet

from reviews.domain.findings.records import Problem, Reading
from reviews.domain.limits import MAX_PROBLEMS_PER_FILE
from reviews.models import Artifact, Repository, Run
from reviews.services.collect.anchor import GitView
from reviews.services.collect.plans.plan import Busy, Plan, Work
from reviews.services.collect.plans.reports import ReportPlan
from reviews.services.collect.plans.staging import Staging
from reviews.services.collect.plans.threads import ThreadPlan
from reviews.services.collect.runs import gather


class NotWaiting(Exception):
    """Someone else has read, corrected or removed the file."""


def half_read(repo: Repository) -> QuerySet[Artifact]:
    """The pending files whose import has begun, so that their findings may be visible."""
    return repo.artifacts.filter(state=Artifact.State.PENDING).exclude(format="")


def size_of(reading: Reading) -> int:
    in_runs = sum(len(run.claims) + len(run.events) for run in reading.runs)
    return in_runs + len(reading.discussion.comments) + len(reading.discussion.requests)


class FilePlan(Plan):
    """The plan for importing one file. It combines a `ThreadPlan` and a `ReportPlan`."""

    def __init__(self, artifact: Artifact, reading: Reading, git: GitView) -> None:
        self.artifact, self.reading = artifact, reading
        self._raise_unless_waiting()
        self.threads = ThreadPlan(artifact, reading.discussion)
        self.reports = ReportPlan(git, lambda: gather(artifact, enumerate(reading.runs)), artifact)
        self.size = self.threads.size + self.reports.size

    @property
    def new(self) -> int:
        return max(0, self.threads.new + self.reports.new)

    @contextmanager
    def guarded(self, staging: Staging | None) -> Iterator[None]:
        self._raise_unless_waiting()
        with self.threads.guarded(staging):
            if self.reading.runs:
                with self.reports.guarded(staging):
                    yield
            else:
                yield

    def additions(self, staging: Staging | None) -> list[Work]:
        return self.threads.additions(staging) + self.reports.additions(staging)

    def updates(self, staging: Staging | None) -> list[Work]:
        return self.threads.updates(staging) + self.reports.updates(staging)

    def begin(self) -> None:
        Artifact.objects.filter(pk=self.artifact.pk).update(format=self.reading.format)

    def finish(self) -> None:
        self.reports.finish()
        artifact, reading = self.artifact, self.reading
        overruled = dict.fromkeys(
            problem
            for draft in self.reports.drafts
            for problem in overruled_in(artifact, draft.run)
        )
        unread = self.threads.problems.all()
        problems = *reading.problems, *unread, *islice(overruled, MAX_PROBLEMS_PER_FILE)
        artifact.state, artifact.format = Artifact.State.IMPORTED, reading.format
        artifact.tool = reading.runs[0].tool if reading.runs else ""
        artifact.problems = [problem.model_dump() for problem in problems]
        artifact.findings = self.threads.found + self.reports.found
        artifact.save(update_fields=["state", "format", "problems", "findings", "tool"])

    def _raise_unless_waiting(self) -> None:
        """Stop if the file is no longer pending. Two processes may both have taken it."""
        same = Artifact.objects.filter(pk=self.artifact.pk, key=self.artifact.key)
        if not same.filter(state=Artifact.State.PENDING).exists():
            raise NotWaiting
        # Nobody is shown the findings of a file whose removal has been asked for.
        if same.filter(
            format="", amendment__isnull=False, amendment__changes__isnull=True
        ).exists():
            raise Busy


def overruled_in(upload: Artifact, run: Run) -> Iterator[Problem]:
    """Warn of each detail of an upload that an earlier file about the same run overrides."""
    if upload.origin != Artifact.Origin.UPLOAD:
        return
    for name, stated, kept in (
        ("commit", upload.commit[:7], run.commit[:7]),
        ("pull request", upload.pull_request, run.pull_request),
        ("reviewer", upload.reviewer, run.reviewer),
    ):
        if stated and stated != kept:
            yield Problem(
                cause=f"The {name} {stated} was not applied, because an earlier file about the "
                f"same run gave {kept}. Correct or remove that upload to change it."
            )
