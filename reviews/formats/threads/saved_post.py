"""One review body or conversation comment by a known reviewer, saved as a text file."""

from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import CommentKind, CommentRecord, Discussion, post_id_of
from reviews.formats.bots.layouts.registry import layout_opening
from reviews.formats.intake.allowance import check_text
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile

NAME = "review-body"
_OPENING_BYTES = 4096


def recognises(file: SourceFile) -> bool:
    opening = file.data[:_OPENING_BYTES].decode(errors="replace").replace("\r\n", "\n")
    return not file.values and layout_opening(opening) is not None


def read(file: SourceFile, problems: Problems) -> Discussion:
    check_text(len(file.data))
    id = post_id_of(CommentKind.CONVERSATION, short_id(*file.text.split()))
    post = CommentRecord(source_id=id, thread_id=id, kind=CommentKind.CONVERSATION, body=file.text)
    problems.allowance.keep(post)
    return Discussion(comments=(post,))
