"""Keep every version of the reports that a repository's history holds."""

import zlib
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from reviews.domain.errors import UnreadableFile
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Problem
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.policy.schema import PATH
from reviews.formats.source_file import scrub
from reviews.gateways.git import objects
from reviews.gateways.git.log import FileChange, LogEntry
from reviews.models import Artifact, Repository
from reviews.models.bulk import chunks


class CommittedFiles:
    """Finds the reports among the files that commits added, and stores them for import."""

    def __init__(self, repo: Repository, clone: Path) -> None:
        self.repo, self.clone = repo, clone
        self.matches = cache(GitIgnoreSpec.from_lines([*repo.globs, f"!/{PATH}"]).match_file)

    def collect(self, entries: list[LogEntry]) -> None:
        """Store the reports that these commits added, to be parsed after the history is read."""
        found: dict[str, tuple[LogEntry, FileChange]] = {}
        for entry in entries:
            for change in entry.changes:
                if change.blob and self.matches(change.path) and not self._only_moved(change):
                    found.setdefault(digest("git", change.path, change.blob), (entry, change))
        for keys in chunks(list(found)):
            for key in self.repo.artifacts.filter(key__in=keys).values_list("key", flat=True):
                del found[key]
        names = (sha for _, change in found.values() for sha in (change.blob, change.old_blob))
        blobs = objects.look_up(self.clone, names, "blob")
        readable = {sha: blob for sha, blob in blobs.items() if blob.size <= MAX_FILE_BYTES}
        contents = objects.contents(
            self.clone, (readable[c.blob] for _, c in found.values() if c.blob in readable)
        )
        for key, (entry, change) in found.items():
            artifact = Artifact(repo=self.repo, key=key, name=change.path, commit=entry.sha)
            artifact.origin, artifact.committed_at = Artifact.Origin.GIT, entry.committed_at
            if change.blob in readable:
                data = next(contents)[1]
                if change.path.endswith(".log") and change.old_blob in readable:
                    data = self._appended(data, readable[change.old_blob])
                _fill(artifact, data)
            else:
                objects.raise_if_damaged(self.clone, change.blob)
                too_large = f"The file is larger than {MAX_FILE_BYTES >> 20} MiB."
                cause = too_large if change.blob in blobs else "The source lacks its content."
                artifact.state = Artifact.State.FAILED
                artifact.problems = [Problem(cause=cause).model_dump()]
            artifact.save()

    def _only_moved(self, change: FileChange) -> bool:
        return change.blob == change.old_blob and self.matches(change.old_path or change.path)

    def _appended(self, data: bytes, earlier: objects.Object) -> bytes:
        """Only the new part of a growing log, so that old lines are not stored again."""
        [(_, before)] = objects.contents(self.clone, [earlier])
        return data.removeprefix(before) if before.endswith(b"\n") else data


def _fill(artifact: Artifact, data: bytes) -> None:
    """Put a file's content into its row. One that is past a limit fails, and the sync goes on."""
    try:
        content = scrub(data)
        artifact.compressed, artifact.size = zlib.compress(content), len(content)
    except UnreadableFile as error:
        artifact.state = Artifact.State.FAILED
        artifact.problems = [Problem(cause=str(error)).model_dump()]
