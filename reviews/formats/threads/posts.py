"""Split the review bodies and conversation of any forge's dump into the findings that they hold."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from reviews.domain.findings.bodies import Entry
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import POSTS, CommentKind, CommentRecord, Discussion
from reviews.formats.bots.layouts.registry import split
from reviews.formats.intake.allowance import FINDINGS
from reviews.formats.parsing import Problems, clean_path

_INHERITED = {"author", "is_bot", "url", "created_at", "updated_at", "deleted", "pull_request"}
_LONGEST_POST_ID = 180


def by_digest(paths: Iterable[str]) -> dict[str, str]:
    """Index paths by their SHA-256, which is how GitHub's links to a diff name a file."""
    return {hashlib.sha256(path.encode()).hexdigest(): path for path in set(paths) if path}


def with_entries(discussion: Discussion, problems: Problems) -> Discussion:
    """Return the discussion with the findings in each post added after that post."""
    if not any(comment.kind in POSTS for comment in discussion.comments):
        return discussion
    comments: list[CommentRecord] = []
    for comment in discussion.comments:
        is_post = comment.kind in POSTS
        comments += _split(comment, discussion.branch, problems) if is_post else [comment]
    if any(comment.path_digest and not comment.path for comment in comments):
        paths = by_digest([*discussion.paths, *(comment.path for comment in comments)])
        comments = [
            one.model_copy(update={"path": one.path or paths[one.path_digest]})
            if one.path_digest in paths
            else one
            for one in comments
        ]
    return discussion.model_copy(update={"comments": tuple(comments)})


def _split(post: CommentRecord, branch: str, problems: Problems) -> Iterator[CommentRecord]:
    body = split(post.body, post.author, branch)
    problems.allowance.count(FINDINGS, len(body.entries))
    read = {"layout": body.layout, "marker": body.marker, "read_in_part": body.read_in_part}
    yield post.model_copy(update=read)
    twins: Counter[str] = Counter()
    for position, entry in enumerate(body.entries):
        twins[content := _content_of(entry)] += 1
        # An edit that leaves an entry alone leaves its id alone, wherever it then stands.
        id = f"{post.source_id[:_LONGEST_POST_ID]}/{short_id(content, twins[content])}"
        with problems.guard(f"{post.source_id}, finding {position + 1}"):
            record = CommentRecord(
                source_id=id,
                thread_id=id,
                kind=CommentKind.ENTRY,
                post_id=post.source_id,
                position=position,
                body=entry.text,
                path=clean_path(entry.path),
                path_digest=entry.path_digest,
                line_start=entry.line_start,
                line_end=entry.line_end or entry.line_start,
                commit=entry.commit or post.commit,
                labels=entry.labels,
                is_repeat=entry.is_repeat,
                mark=entry.mark,
                marker=body.marker,
                **post.model_dump(include=_INHERITED),
            )
            problems.allowance.keep(record)
            yield record


def _content_of(entry: Entry) -> str:
    place = entry.path or entry.path_digest, entry.line_start, entry.line_end, entry.commit
    return short_id(*place, entry.mark, " ".join(entry.text.split()))
