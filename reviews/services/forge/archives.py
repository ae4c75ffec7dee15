"""Copy reports out of CI artifacts before those expire."""

import io
import zipfile
import zlib
from datetime import datetime, timedelta

from django.utils import timezone

from reviews.domain.errors import UnreadableFile
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Problem
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.progress import Progress
from reviews.forges.client import CiArchive
from reviews.gateways.http import ServiceError
from reviews.models import Artifact, Repository
from reviews.models.connections import ForgeFault
from reviews.services.collect.uploads import store
from reviews.services.connections import reading_forge
from reviews.services.cursors import advance
from reviews.services.forge import origins

FIRST_LOOK_BACK = timedelta(days=90)
# A job is listed under the time that it was created, and may finish much later.
OVERLAP = timedelta(days=1)
MAX_MEMBERS = 200
# Of any kind. Listing one takes about 500 bytes.
MAX_ENTRIES = 100_000
_ZIP_MARK = b"PK"
_ENTRY_MARK = b"PK\1\2"
# zipfile unpacks the other methods with no bound on the result.
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_READ = ".json", ".jsonl", ".sarif", ".rdjson", ".rdjsonl", ".log", ".md", ".diff", ".patch"


def sync_archives(repo: Repository, progress: Progress) -> None:
    if not repo.forge or not repo.ci_artifacts:
        return
    origins.arrive(repo)
    started = timezone.now()
    names, reached = repo.cursors.get("forge_archives", (None, None))
    since = started - FIRST_LOOK_BACK
    if names == repo.ci_artifacts:
        since = datetime.fromisoformat(reached) - OVERLAP
    with reading_forge(repo, ForgeFault.Part.ARTIFACTS) as forge:
        archives = forge.archives(repo.project, repo.ci_artifacts, since)
        for done, archive in enumerate(sorted(archives, key=lambda archive: archive.id)):
            progress("Reading CI artifacts", done, len(archives))
            key = digest("ci", repo.project, archive.id)
            if not repo.artifacts.filter(key=key).exists():
                _collect(repo, archive, key)
    advance(repo, forge_archives=[repo.ci_artifacts, started.isoformat()])


def _collect(repo: Repository, archive: CiArchive, key: str) -> None:
    """Download one CI artifact and store its reports. A row records that it is done, or failed."""
    receipt = Artifact(repo=repo, key=key, name=f"{archive.name}/{archive.id}.zip", format="zip")
    receipt.origin, receipt.state = Artifact.Origin.FORGE, Artifact.State.IMPORTED
    files, number = {}, None
    try:
        data, number = archive.load()
        if data.startswith(_ZIP_MARK):
            files = _unpacked(data)
        else:
            # GitHub hands out an artifact that was uploaded with `archive: false` as it is.
            receipt.name, receipt.format = receipt.name.removesuffix(".zip"), ""
            files = {archive.name: data} if data else {}
    except (ServiceError, UnreadableFile) as error:
        if isinstance(error, ServiceError) and error.status not in (404, 410, 413):
            raise
        receipt.state = Artifact.State.FAILED
        receipt.problems = [Problem(cause=str(error)).model_dump()]
    context = UploadContext(commit=archive.commit, branch=archive.branch, pull_request=number)
    # Storing a file twice changes nothing, so no transaction has to stay open around them all.
    for name, content in files.items():
        path = f"{archive.name}/{archive.id}/{name}"
        try:
            store(repo, content, path, context, Artifact.Origin.FORGE)
        except UnreadableFile as error:
            receipt.state = Artifact.State.FAILED
            receipt.problems.append(Problem(place=name, cause=str(error)).model_dump())
    receipt.save()


def _unpacked(data: bytes) -> dict[str, bytes]:
    if data.count(_ENTRY_MARK) > MAX_ENTRIES:
        raise UnreadableFile(f"The archive holds more than {MAX_ENTRIES:,} files.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [m for m in archive.infolist() if m.file_size and m.filename.endswith(_READ)]
            if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_FILE_BYTES:
                limit = f"{MAX_MEMBERS} files or {MAX_FILE_BYTES >> 20} MiB"
                raise UnreadableFile(f"The archive holds more than {limit} of reports.")
            return {member.filename: _content(archive, member) for member in members}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise UnreadableFile(f"The archive cannot be unpacked: {error}") from error


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in _METHODS:
        raise UnreadableFile("The archive cannot be unpacked: only deflate compression is read.")
    with archive.open(member) as file:
        # With no size given, all of it would be unpacked before a false size is noticed.
        return file.read(member.file_size)
