"""GitLab's discussions, notes and merge requests.

A sync stores `{"merge_request_iid": N, "web_url": ..., "discussions": [...]}`, with the
`award_emoji` of each thread's first note added. `with_lone_notes` says that the notes on the whole
request are all there too.
"""

from collections.abc import Iterator
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.threads import (
    CommentKind,
    CommentRecord,
    Discussion,
    RequestRecord,
    RequestState,
    post_id_of,
)
from reviews.forges.spec import OWN_MARK
from reviews.formats.bots.layouts.registry import layout_opening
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
    word_of,
)
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import common

NAME = "gitlab"

_STATES = {"merged": RequestState.MERGED, "closed": RequestState.CLOSED}
_ALL_NOTES = CommentKind.INLINE, CommentKind.CONVERSATION


class _Award(Loose):
    login: Name = at("user.username", default="")
    name: Name = ""


class _Suggestion(Loose):
    applied: bool = False


class _Note(Loose):
    id: Name
    body: Text
    login: Name = at("author.username", default="")
    is_bot: bool | None = at("author.bot", default=None)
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
    individual_note: bool = False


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
        _thread_of(item) if any_has([item], "body") else item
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
        branch=word_of(snapshot.get("source_branch")),
        complete_kinds=_ALL_NOTES if snapshot.get("with_lone_notes") else (CommentKind.INLINE,),
    )


def _thread_of(note: dict[str, Any]) -> dict[str, Any]:
    """Wrap a single note as a thread, since the route for notes returns no threads."""
    return {"notes": [note], "individual_note": not note.get("type") and not note.get("position")}


def _request(request: _Request) -> RequestRecord:
    state = _STATES.get(request.state, RequestState.OPEN)
    return RequestRecord(**request.model_dump() | {"state": state})


def _comments(
    thread: _Thread, number: int | None, url: str, place: str, problems: Problems
) -> Iterator[CommentRecord]:
    written = [n for n in thread.notes if not (isinstance(n, dict) and n.get("system"))]
    notes = common.thread_comments(_Note, written, place, problems)
    if not notes:
        return
    _position, first = notes[0]
    # A reply turns a lone note into a thread, and a reviewer's summary is still no finding then.
    is_post = not first.path and (thread.individual_note or _is_summary(first.body))
    for position, note in notes:
        with problems.guard(f"{place}[{position}]"):
            said: dict[str, Any] = {
                "url": url and f"{url}#note_{note.id}",
                "pull_request": number or note.noteable_iid,
                **note.model_dump(include={"body", "created_at", "updated_at"}),
                **common.author_fields(note.login, note.is_bot),
            }
            if is_post:
                id = post_id_of(CommentKind.CONVERSATION, note.id)
                yield CommentRecord(
                    source_id=id, thread_id=id, kind=CommentKind.CONVERSATION, **said
                )
            else:
                yield _in_thread(note, said | {"thread_id": first.id, "position": position})


def _is_summary(body: str) -> bool:
    return body.startswith(OWN_MARK) or bool(layout_opening(body))


def _in_thread(note: _Note, said: dict[str, Any]) -> CommentRecord:
    end = note.line or note.old_line
    start = note.range_start if note.line and note.range_end == note.line else None
    if note.award_emoji is not None:
        awards = [(award.login, award.name) for award in note.award_emoji]
        said |= common.thumbs_from_people(note.login, awards)
    return CommentRecord(
        source_id=note.id,
        line_start=end and min(start or end, end),
        line_end=end,
        on_old_side=bool(note.old_line and not note.line),
        suggestion_applied=any(suggestion.applied for suggestion in note.suggestions),
        **note.model_dump(include={"resolved", "path", "commit"}),
        **said,
    )
