"""The annotations of check runs: what a check says about some lines."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from reviews.domain.fields import Name, Ordinal, Text, Time
from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.formats.bots.known import is_pipeline
from reviews.formats.parsing import Location, Loose, Many, Message, Problems, Sha, any_has, at
from reviews.formats.threads import common

_SEVERITIES = {"failure": "error", "notice": "note"}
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
    """A check run with its annotations added, or one annotation as its route gives it."""
    return _is_annotation(item) or any_has([item], "head_sha", "annotations")


def _is_annotation(item: Any) -> bool:
    return any_has([item], "annotation_level", "path")


def annotations(
    item: Any, number: int | None, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    listed = {"annotations": [item]} if _is_annotation(item) else item
    if run := problems.parse(_Run, listed, place):
        make = partial(_record, run, number or run.number)
        made = problems.build(_Annotation, run.annotations, f"{place}.annotations", make)
        yield from (record for record in made if record.path != _RUNNER)


def _record(run: _Run, number: int | None, said: _Annotation) -> CommentRecord:
    login = run.app and f"{run.app}[bot]"
    in_link = re.search(r"/blob/([0-9a-f]{40})/", said.blob_href)
    commit = run.commit or (in_link[1] if in_link else "")
    start, end = said.start_line or said.end_line, said.end_line or said.start_line
    # An annotation has no id, and a check that is run again on one commit says nothing new.
    id = "check:" + digest(number, login, run.name, commit, said.path, start, end, said.message)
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
        commit=commit,
        line_start=start,
        line_end=end,
        labels=(_SEVERITIES.get(level, level),) if (level := said.annotation_level.lower()) else (),
    )
