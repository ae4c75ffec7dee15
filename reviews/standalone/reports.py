"""Read reports inside a checkout, correcting their paths and adding the flagged code."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.paths import from_base, is_absolute, relative_paths
from reviews.domain.findings.records import Claim, RunRecord, RunStatus
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.redaction import redact
from reviews.formats import registry
from reviews.formats.source_file import scrub
from reviews.gateways.files import read_bytes
from reviews.standalone.shared import project_root, warn


def read_runs(name: str) -> list[RunRecord]:
    try:
        reading = registry.read(scrub(read_bytes(name)), name)
    except UserError as error:
        raise UserError(str(error) if name in str(error) else f"{name}: {error}") from error
    if reading.format not in registry.REPORTS:
        raise UserError(f"{name} is not a reviewer's report. `ocr-web import` reads it.")
    problems = tuple(f"{name}: {problem}" for problem in reading.problems)
    for problem in problems:
        warn(problem)
    # A tool that finds nothing still writes a run, so a file with none shows no review at all.
    no_run = f"{name} holds no run, so nothing shows that a tool looked at the change."
    failed = RunRecord(tool=reading.format, status=RunStatus.FAILED, warnings=(no_run,))
    first, *rest = (_placed(run, project_root()) for run in reading.runs or [failed])
    return [first.model_copy(update={"warnings": (*first.warnings, *problems)}), *rest]


@lru_cache(maxsize=1)
def _tracked(root: Path) -> frozenset[str]:
    from reviews.gateways.git import changes
    from reviews.gateways.git.process import GitError

    try:
        return frozenset(changes.files_here() if (root / ".git").exists() else ())
    except GitError as error:
        warn(f"Paths are not checked against git. {error}")
        return frozenset()


def _placed(run: RunRecord, root: Path) -> RunRecord:
    """The run, with each finding's path as git has it, and its flagged code filled in."""
    # Usually every path names a file here as it stands, and git need not be started.
    named = {(claim.path, claim.base) for claim in run.claims if claim.path}
    is_plain = all(not base and _is_inside(root, path) for path, base in named)
    tracked = frozenset[str]() if is_plain else _tracked(root)
    paths = [from_base(claim.path, claim.base, tracked, root.as_posix()) for claim in run.claims]
    # A file that is here but not yet in git must not be taken for a tracked one of the same name.
    new = {path for path in set(paths) - tracked if _is_inside(root, path)}
    relative = relative_paths(
        paths,
        tracked | new if new else tracked,
        root.name,
        is_exact=True,
        root=root.as_posix(),
        folder=Path.cwd().relative_to(root).as_posix(),
    )
    claims = (
        claim.model_copy(update={"path": relative.get(path, path)})
        for claim, path in zip(run.claims, paths, strict=True)
    )
    return run.model_copy(update={"claims": tuple(_quoting(claim, root) for claim in claims)})


def _is_inside(root: Path, path: str) -> bool:
    with suppress(OSError):
        return not is_absolute(path) and "../" not in path and (root / path).is_file()
    return False


def _quoting(claim: Claim, root: Path) -> Claim:
    if claim.code or not claim.line_start:
        return claim
    return claim.model_copy(update={"code": claim.flagged_in(_lines(root, claim.path))})


@lru_cache(maxsize=64)
def _lines(root: Path, path: str) -> list[str]:
    """A file's lines, redacted. A report is untrusted, so outside and hidden files give none."""
    try:
        file = (root / path).resolve()
        is_hidden = any(part.startswith(".") for part in file.relative_to(root).parts)
        if is_hidden or not file.is_file() or file.stat().st_size > MAX_SOURCE_BYTES:
            return []
        return redact(storable(file.read_text("utf-8-sig", "replace"))).split("\n")
    except (OSError, ValueError, RuntimeError):
        return []
