"""Read files again in memory, as if none of their runs had been stored. Writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from django.db.models import QuerySet

from reviews.domain.errors import UserError
from reviews.domain.findings.records import Problem, Reading
from reviews.domain.limits import MAX_PROBLEMS_PER_FILE
from reviews.models import Artifact, Run
from reviews.models.bulk import chunks
from reviews.services.collect.anchor import GitView, KnownCommit
from reviews.services.collect.matching import note_commit
from reviews.services.collect.plans.files import overruled_in
from reviews.services.collect.retention import reading_of
from reviews.services.collect.runs import Draft, Gathering

Link = Run.artifacts.through


def runs_of(files: Collection[int]) -> QuerySet[Run]:
    return Run.with_staged.filter(id__in=Link.objects.filter(artifact__in=files).values("run"))


def with_their_fellows(files: Iterable[int]) -> set[int]:
    """These files, and every file that shares a run with them, directly or not."""
    reached = set(files)
    while True:
        fellows = Link.objects.filter(run__in=runs_of(reached)).values_list("artifact", flat=True)
        if not (more := set(fellows.distinct()) - reached):
            return reached
        reached |= more


def read_again(artifact: Artifact) -> Reading:
    try:
        return reading_of(artifact)
    except UserError as error:
        said = f"Nothing was changed, because {artifact.title} cannot be read again. {error}"
        raise UserError(said) from error


@dataclass
class File:
    """What parsing one stored file again gave."""

    pk: int
    problems: list[Problem]
    claims: dict[str, int] = field(default_factory=dict)
    """How many claims each of its runs had, once this file had been read."""


class Rereading(Gathering):
    """The runs that some files describe, when they are read in the order of their arrival."""

    def __init__(
        self,
        git: GitView,
        files: Collection[int],
        gone: Collection[int],
        given: Mapping[int, Artifact],
    ) -> None:
        """Read the files. `given` has uploads with corrected details that are not saved yet."""
        super().__init__(Artifact(repo=git.repo))
        self.stored = self.stored.exclude(id__in=runs_of(files).values("id"))
        self.files: list[File] = []
        self.commits: dict[str, KnownCommit | None] = {}
        self.describing: dict[str, list[int]] = defaultdict(list)
        """The files of each run."""
        self._received: dict[str, datetime] = {}
        for pk in sorted(set(files).difference(gone)):
            if artifact := given.get(pk) or git.repo.artifacts.filter(pk=pk).first():
                self._read(artifact, git)

    def _read(self, artifact: Artifact, git: GitView) -> None:
        reading = read_again(artifact)
        self.artifact = artifact
        self._joined: dict[str, Draft] = {}
        for some in chunks(enumerate(reading.runs), 200):
            self.add(some)
        for id, draft in self._joined.items():
            self._received[id] = min(self._received.get(id, at := artifact.received_at), at)
            self.index.remove(draft.run)
            self.commits[id] = note_commit(draft, git, self._received[id])
            self.index.add(draft.run)
            self.describing[id].append(artifact.pk)
            draft.run.stale = git.clone is None
        overruled = dict.fromkeys(
            problem for one in self._joined.values() for problem in overruled_in(artifact, one.run)
        )
        problems = [*reading.problems, *islice(overruled, MAX_PROBLEMS_PER_FILE)]
        claims = {id: len(draft.claims) for id, draft in self._joined.items()}
        self.files.append(File(artifact.pk, problems, claims))

    def _join(self, same: Run | None, given: Run) -> Draft:
        draft = super()._join(same, given)
        self._joined[draft.run.id] = draft
        return draft


def reread(
    git: GitView, files: Iterable[int], gone: Collection[int], given: Mapping[int, Artifact]
) -> tuple[set[int], Rereading]:
    """Parse files again. Return all the files whose runs are undone, and the new runs.

    If one of the files now joins another stored run, that run's files are parsed again too.
    """
    while True:
        reading = Rereading(git, files := with_their_fellows(files), gone, given)
        joined = (id for id, draft in reading.drafts.items() if draft.stored)
        links = Link.objects.values_list("artifact", flat=True)
        if not (more := {pk for ids in chunks(joined) for pk in links.filter(run__in=ids)} - files):
            return files, reading
        files |= more
