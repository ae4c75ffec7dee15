"""Parse the annotations of check runs, which are a check's comments on lines."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from reviews.domain.fields import Name, Ordinal, Text, Time
from reviews.domain.findings.identity import digest
from reviews.domain.findings.taxonomy import annotation_severity
from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.formats.bots.known import is_pipeline
from reviews.formats.parsing import Location, Loose, Many, Message, Problems, Sha, any_has, at
from reviews.formats.threads import common

# Actions reports its own troubles, such as a step's exit code, against this path.
_RUNNER = ".github"


class _Run(Loose):
    name: Name = ""
    app: Name = at("app.slug", default="")
    commit: Sha = at("head_sha", default="")
    url: Text = at("html_url", default="")
    ended_at: Time | None = at("completed_at", "started_at", default=None)
    number: Ordinal = at("pull_requests.0.number", default=None)
    annotations: Many[Any] = at("annotations", default=[])


class _Annotation(Loose):
    path: Location = ""
    start_line: Ordinal = None
    end_line: Ordinal = None
    annotation_level: Name = ""
    title: Text = ""
    message: Message
    blob_href: Text = ""


def is_check(item: Any) -> bool:
    """Whether the item is a check run with its annotations. A bare list of them is a report."""
    return any_has([item], "head_sha", "annotations")


def annotations(
    item: Any, number: int | None, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    if run := problems.parse(_Run, item, place):
        make = partial(_record, run, number or run.number)
        made = problems.build(_Annotation, run.annotations, f"{place}.annotations", make)
        yield from (record for record in made if record.path != _RUNNER)


def _record(run: _Run, number: int | None, said: _Annotation) -> CommentRecord:
    login = run.app and f"{run.app}[bot]"
    start, end = said.start_line or said.end_line, said.end_line or said.start_line
    # An annotation has no id, and a check that is run again on one commit says nothing new.
    id = "check:" + digest(number, login, run.name, run.commit, said.path, start, end, said.message)
    title = " ".join(said.title.split())
    return CommentRecord(
        source_id=id,
        thread_id=id,
        kind=CommentKind.ANNOTATION,
        # Every workflow's checks come from one app, and only their names tell them apart.
        author=f"{login}/{run.name}"
        if run.name and is_pipeline(login)
        else common.author_fields(login, True)["author"],
        is_bot=True,
        body=f"**{title}**\n\n{said.message}" if title else said.message,
        url=run.url or said.blob_href,
        created_at=run.ended_at,
        pull_request=number,
        path=said.path,
        commit=run.commit,
        line_start=start,
        line_end=end,
        labels=(annotation_severity(said.annotation_level),) if said.annotation_level else (),
    )
