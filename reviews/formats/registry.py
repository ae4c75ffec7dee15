"""Tell a file's format from its content, and read it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from reviews.domain.errors import UnknownFormat, UnreadableFile
from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.completion import FINISHED, unfinished
from reviews.domain.findings.records import Reading, RunRecord, RunStatus
from reviews.domain.findings.threads import Discussion
from reviews.forges.registry import READERS
from reviews.formats.format import Format
from reviews.formats.intake.allowance import FINDINGS, Allowance
from reviews.formats.parsing import Problems
from reviews.formats.reports import (
    agent_trace,
    annotated_diff,
    code_quality,
    dsh_review,
    native,
    ocr_report,
    ocr_session,
    rdjson,
    sarif,
    text_log,
)
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import saved_post
from reviews.formats.threads.posts import with_entries

# The first that recognises a file reads it, so the most particular come first.
FORMATS: tuple[Format, ...] = (
    sarif,
    ocr_session,
    agent_trace,
    ocr_report,
    rdjson,
    code_quality,
    *READERS,
    native,
    dsh_review,
    annotated_diff,
    text_log,
    saved_post,
)
# The names of the formats that hold a review's result, which is what the gate can judge.
REPORTS = {format.NAME for format in FORMATS} - {
    format.NAME for format in (*READERS, text_log, saved_post)
}


def may_be_empty(name: str) -> bool:
    """Whether an empty file of this name is a review with no findings, as in rdjsonl."""
    return name.lower().endswith(".rdjsonl")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would scan the growing parsed JSON for cycles in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def read(data: bytes, name: str = "", roster: Roster | None = None) -> Reading:
    file = SourceFile(data, name, roster)
    found, problems = _format_of(file), Problems(Allowance(file.memory))
    is_damaged = bool(file.damage) and found is not text_log
    for problem in filter(None, [file.miscoded, *(file.damage if is_damaged else ())]):
        problems.add(problem.place, problem.cause)
    problems.add_unlisted(file.unlisted_damage if is_damaged else 0)
    runs = found.read(file, problems)
    if isinstance(runs, Discussion):
        discussion = with_entries(runs, problems)
        return Reading(format=found.NAME, discussion=discussion, problems=problems.all())
    count = sum(len(run.claims) for run in runs)
    # Readers check this limit as they go. This catches a reader that does not.
    FINDINGS.check(count)
    if problems.lost or is_damaged:
        status = unfinished(count > 0) if problems.lost else RunStatus.PARTIAL
        runs = [_with_gaps(run, status) for run in runs]
    if problems.lost and not runs:
        raise UnreadableFile(str(problems.all()[0]))
    return Reading(format=found.NAME, runs=tuple(runs), problems=problems.all())


def _format_of(file: SourceFile) -> Format:
    if file.is_blank:
        if may_be_empty(file.name):
            return rdjson
        raise UnknownFormat("The file is empty.")
    if found := next((format for format in FORMATS if format.recognises(file)), None):
        return found
    # A legacy encoding can hide a format's headings, and break JSON's escapes.
    miscoded = f" Also, at {file.miscoded}" if file.miscoded and b"\0" not in file.data else ""
    if file.damage:
        raise UnreadableFile(f"{file.damage[0]}{miscoded and '.'}{miscoded}")
    raise UnknownFormat(
        f"This is not a report, trace or annotated diff in a known format.{miscoded}"
    )


def _with_gaps(run: RunRecord, status: RunStatus) -> RunRecord:
    """Mark a run that lost a record as unfinished, because that record may have been a finding."""
    return run.model_copy(update={"status": status}) if run.status in FINISHED else run
