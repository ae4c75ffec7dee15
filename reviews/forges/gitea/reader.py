"""Parse Gitea's pull requests, and the snapshot of a discussion that a sync stores.

A snapshot is `{"gitea_pull_number": N, "reviews": [...], "conversation": [...]}`. Each review has
its line `comments` added, and each of those has its `reactions` and whether it is `resolved`.
"""

from collections.abc import Iterator
from typing import Any

from reviews.domain.fields import Count, Name, Ordinal, Text, Time
from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.threads import (
    CommentKind,
    CommentRecord,
    Discussion,
    RequestRecord,
    RequestState,
    post_id_of,
)
from reviews.forges.gitea.replies import Said, thread_ids
from reviews.formats.intake.allowance import FINDINGS, PARSED_BYTES
from reviews.formats.parsing import Location, Loose, Many, Problems, Sha, any_has, at
from reviews.formats.source_file import SourceFile
from reviews.formats.threads import common

NAME = "gitea"

_STATES = {"APPROVED": "approved", "REQUEST_CHANGES": "changes_requested"}


class _Reaction(Loose):
    login: Name = at("user.login", default="")
    content: Name = ""


class _Post(Loose):
    id: Name
    body: Text = ""
    account: Name = at("user.login", default="")
    original_author: Name = ""
    """Who wrote it on the forge that the project was migrated from."""
    url: Text = at("html_url", default="")
    created_at: Time | None = at("created_at", "submitted_at", default=None)
    updated_at: Time | None = None

    def shared_fields(self) -> dict[str, Any]:
        login = self.original_author or self.account
        said = self.model_dump(include={"body", "url", "created_at", "updated_at"})
        # Gitea does not say which accounts are machines.
        return said | common.author_fields(login, None)


class _Review(_Post):
    state: Name = ""
    dismissed: bool = False
    commit_id: Sha = ""
    comments: list[Any] = at("comments", default=[])


class _Comment(_Post):
    path: Location = ""
    line: Ordinal = at("position", default=None)
    old_line: Ordinal = at("original_position", default=None)
    diff_hunk: Text = ""
    resolved: bool | None = None
    reactions: Many[_Reaction] = at("reactions", default=[])


class _Snapshot(Loose):
    reviews: list[Any]
    conversation: list[Any]
    source_branch: Name = ""


class _Request(Loose):
    number: Count
    state: Name = "open"
    title: Text = ""
    description: Text = at("body", default="")
    author: Name = at("user.login", default="")
    url: Text = at("html_url", default="")
    branch: Name = at("head.label", default="")
    head: Sha = at("head.sha", default="")
    merge_commit: Sha = at("merge_commit_sha", default="")
    merged_at: Time | None = None
    updated_at: Time | None = None


def _is_snapshot(item: Any) -> bool:
    return any_has([item], "gitea_pull_number")


def recognises(file: SourceFile) -> bool:
    return _is_snapshot(file.first) or any_has(file.items()[:1], "number", "head", "merge_base")


def read(file: SourceFile, problems: Problems) -> Discussion:
    if not _is_snapshot(file.first):
        return Discussion(requests=tuple(problems.build(_Request, file.items(), "", _request)))
    number = common.checked_number(file.first["gitea_pull_number"])
    snapshot = problems.parse(_Snapshot, file.first, "") or _Snapshot(reviews=[], conversation=[])
    reviews = _parsed(_Review, snapshot.reviews, "reviews", problems)
    notes = _parsed(_Post, snapshot.conversation, "conversation", problems)
    # An empty review that takes no side only carries line comments.
    spoken = [review for review in reviews if review.body.strip() or review.state in _STATES]
    said = (
        *common.kept(_line_comments(reviews, number, file.roster, problems), problems),
        *common.kept((_review(one, number) for one in spoken), problems),
        *common.kept((_note(note, number) for note in notes), problems),
    )
    return Discussion(
        comments=said,
        complete_for=common.complete_for(number, problems),
        branch=snapshot.source_branch,
        complete_kinds=(CommentKind.INLINE, CommentKind.REVIEW, CommentKind.CONVERSATION),
    )


def _parsed(
    model: type[common.M], items: list[Any], place: str, problems: Problems
) -> list[common.M]:
    problems.allowance.count(FINDINGS, len(items))
    problems.allowance.hold(3 * PARSED_BYTES * len(items))
    found = (problems.parse(model, item, f"{place}[{n}]", True) for n, item in enumerate(items))
    return [record for record in found if record]


def _request(request: _Request) -> RequestRecord:
    unmerged = RequestState.OPEN if request.state == "open" else RequestState.CLOSED
    state = RequestState.MERGED if request.merged_at else unmerged
    return RequestRecord(**request.model_dump() | {"state": state})


def _review(review: _Review, number: int | None) -> CommentRecord:
    return CommentRecord(
        source_id=(id := post_id_of(CommentKind.REVIEW, review.id)),
        thread_id=id,
        kind=CommentKind.REVIEW,
        pull_request=number,
        commit=review.commit_id,
        review_state="dismissed" if review.dismissed else _STATES.get(review.state, "commented"),
        **review.shared_fields(),
    )


def _note(note: _Post, number: int | None) -> CommentRecord:
    return CommentRecord(
        source_id=(id := post_id_of(CommentKind.CONVERSATION, note.id)),
        thread_id=id,
        kind=CommentKind.CONVERSATION,
        pull_request=number,
        **note.shared_fields(),
    )


def _line_comments(
    reviews: list[_Review], number: int | None, roster: Roster, problems: Problems
) -> Iterator[CommentRecord]:
    rows = []
    for index, review in enumerate(reviews):
        comments = _parsed(_Comment, review.comments, f"reviews[{index}].comments", problems)
        own = sum(comment.account == review.account for comment in comments)
        is_alone = own == 1 and not review.body.strip()
        rows += [
            (comment, review, _said(comment, review, is_alone, roster)) for comment in comments
        ]
    rows.sort(key=lambda row: (len(row[0].id), row[0].id))
    threads = thread_ids(said for _, _, said in rows)
    for position, (comment, review, _) in enumerate(rows):
        if comment.id not in threads:
            continue
        line, fields = comment.line or comment.old_line, comment.shared_fields()
        given = [(reaction.login, reaction.content) for reaction in comment.reactions]
        yield CommentRecord(
            source_id=comment.id,
            thread_id=threads[comment.id],
            position=0 if threads[comment.id] == comment.id else position,
            pull_request=number,
            # The comment's own commit is the one that last changed its line.
            commit=review.commit_id,
            line_start=line,
            line_end=line,
            on_old_side=bool(line and not comment.line),
            **comment.model_dump(include={"path", "diff_hunk", "resolved"}),
            **fields,
            **common.thumbs_from_people(fields["author"], given),
        )


def _said(comment: _Comment, review: _Review, is_alone: bool, roster: Roster) -> Said:
    fields = comment.shared_fields()
    return Said(
        id=comment.id,
        place=(comment.path, comment.line, comment.old_line),
        author=comment.account,
        is_bot=roster.is_bot(fields["author"], fields["is_bot"]),
        body=comment.body.strip(),
        code=comment.diff_hunk.rpartition("\n")[2][1:],
        review=review.id,
        review_author=review.account,
        is_alone=is_alone,
    )
