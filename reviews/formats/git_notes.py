"""Read a git note: plain text, or git-appraise's one JSON object to a line."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from reviews.domain.fields import FilePath, Ordinal, Record, Text, Time
from reviews.formats.commit_message import review_status
from reviews.formats.trailers import trailers

APPRAISE_REFS = "refs/notes/devtools/"


class NoteEntry(Record):
    """A plain git note, or one entry of a git-appraise review."""

    body: Text
    author: Text = ""
    created_at: Time | None = None
    path: Text = ""
    line: Ordinal = None
    review_status: str = ""


class _Appraisal(BaseModel):
    """A review request or a comment on one. Build results have none of these fields."""

    timestamp: Annotated[Time | None, BeforeValidator(lambda value: value or None)] = None
    author: Text = Field("", validation_alias=AliasChoices("author", "requester"))
    description: Text = ""
    resolved: bool | None = None
    parent: Text = Field("", validation_alias=AliasChoices("parent", "Parent"))
    path: FilePath = Field("", validation_alias=AliasPath("location", "path"))
    line: Ordinal = Field(None, validation_alias=AliasPath("location", "range", "startLine"))


def read_note(ref: str, text: str) -> list[NoteEntry]:
    text = text.replace("\r\n", "\n").strip()
    if ref.startswith(APPRAISE_REFS):
        return list(_appraisals(text))
    return [NoteEntry(body=text, review_status=review_status(trailers(text))[0])] if text else []


def _appraisals(text: str) -> Iterator[NoteEntry]:
    said = set()
    for line in filter(str.strip, text.split("\n")):
        try:
            entry = _Appraisal.model_validate_json(line)
        except ValidationError:
            yield NoteEntry(body=line)
            continue
        # On a reply, `resolved` settles the comment above it and not the review.
        votes = entry.resolved is not None and not entry.parent
        # A request is appended again, with a new time, whenever its branch moves.
        words = entry.author, entry.description, entry.path, entry.line, entry.parent
        if votes or (entry.description and words not in said):
            said.add(words)
            yield NoteEntry(
                body=entry.description,
                author=entry.author,
                created_at=entry.timestamp,
                path=entry.path,
                line=entry.line,
                review_status=("approved" if entry.resolved else "rejected") if votes else "",
            )
