"""GitLab's discussions, notes and merge requests.

A sync stores `{"merge_request_iid": N, "web_url": ..., "discussions": [...]}`, with the
`award_emoji` of each thread's first note added.
"""

from collections.abc import Iterator
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.threads import CommentRecord, Discussion, RequestRecord, RequestState
from reviews.formats.intake.allowance import FINDINGS
from reviews.formats.parsing import (
    Location,
    Loose,
    Many,
    Problems,
    Sha,
    any_has,
    at,
    objects_in,
)
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import common

NAME = "gitlab"

_STATES = {"merged": RequestState.MERGED, "closed": RequestState.CLOSED}


class _Award(Loose):
    login: Name = at("user.username", default="")
    name: Name = ""


class _Suggestion(Loose):
    applied: bool = False


class _Note(Loose):
    id: Name
    body: Text
    login: Name = at("author.username", default="")
    is_bot: bool = at("author.bot", default=False)
    created_at: Time | None = None
    updated_at: Time | None = None
    noteable_iid: Ordinal = None
    resolved: bool | None = None
    path: Location = at("position.new_path", "position.old_path", default="")
    commit: Sha = at("position.head_sha", default="")
    line: Ordinal = at("position.new_line", default=None)
    old_line: Ordinal = at("position.old_line", default=None)
    range_start: Ordinal = at("position.line_range.start.new_line", default=None)
    range_end: Ordinal = at("position.line_range.end.new_line", default=None)
    suggestions: Many[_Suggestion] = at("suggestions", default=[])
    award_emoji: Many[_Award] | None = None


class _Thread(Loose):
    notes: list[Any]


class _Request(Loose):
    number: Count = at("iid")
    state: Name = ""
    title: Text = ""
    description: Text = ""
    author: Name = at("author.username", default="")
    url: Text = at("web_url", default="")
    branch: Name = at("source_branch", default="")
    head: Sha = at("sha", default="")
    merge_commit: Sha = at("merge_commit_sha", "squash_commit_sha", default="")
    merged_at: Time | None = None
    updated_at: Time | None = None


def _is_request(item: Any) -> bool:
    return any_has([item], "iid", "source_branch")


def _is_snapshot(item: Any) -> bool:
    return any_has([item], "merge_request_iid", "discussions")


def recognises(file: SourceFile) -> bool:
    return _is_snapshot(file.first) or any(
        _is_request(item)
        or any_has([item], "noteable_type", "body")
        or any_has(item.get("notes"), "body", "author")
        for item in objects_in(file.items())
    )


def read(file: SourceFile, problems: Problems) -> Discussion:
    snapshot = file.first if _is_snapshot(file.first) else {}
    listed = snapshot.get("discussions")
    items = listed if isinstance(listed, list) else file.items()
    number = common.checked_number(snapshot.get("merge_request_iid"))
    problems.allowance.count(FINDINGS, sum(not _is_request(item) for item in items))
    threads = [
        {"notes": [item]} if any_has([item], "body") else item
        for item in items
        if not _is_request(item)
    ]
    url = given if isinstance(given := snapshot.get("web_url"), str) else ""
    comments: list[CommentRecord] = []
    for index, data in enumerate(threads):
        if thread := problems.parse(_Thread, data, f"[{index}]"):
            found = _comments(thread, number, url, f"[{index}].notes", problems)
            comments += common.kept(found, problems)
    return Discussion(
        comments=tuple(comments),
        requests=tuple(problems.build(_Request, filter(_is_request, items), "", _request)),
        complete_for=common.complete_for(number, problems),
    )


def _request(request: _Request) -> RequestRecord:
    state = _STATES.get(request.state, RequestState.OPEN)
    return RequestRecord(**request.model_dump() | {"state": state})


def _comments(
    thread: _Thread, number: int | None, url: str, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    said = [note for note in thread.notes if not (isinstance(note, dict) and note.get("system"))]
    notes = common.thread_comments(_Note, said, place, problems)
    for position, note in notes:
        end = note.line or note.old_line
        start = note.range_start if note.line and note.range_end == note.line else None
        awards = [(award.login, award.name) for award in note.award_emoji or []]
        with problems.guard(f"{place}[{position}]"):
            yield CommentRecord(
                source_id=note.id,
                thread_id=notes[0][1].id,
                position=position,
                url=url and f"{url}#note_{note.id}",
                pull_request=number or note.noteable_iid,
                line_start=end and min(start or end, end),
                line_end=end,
                on_old_side=bool(note.old_line and not note.line),
                suggestion_applied=any(suggestion.applied for suggestion in note.suggestions),
                **note.model_dump(
                    include={"body", "created_at", "updated_at", "resolved", "path", "commit"}
                ),
                **common.author_fields(note.login, note.is_bot),
                **(
                    {}
                    if note.award_emoji is None
                    else common.thumbs_from_people(note.login, awards)
                ),
            )
