"""The details that are sent with an uploaded file, and the result that the uploader gets."""

import codecs
import hashlib
import re
from collections.abc import Mapping
from enum import StrEnum
from itertools import chain
from typing import Self

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from reviews.domain.errors import UserError
from reviews.domain.fields import Name, Ordinal, Record
from reviews.domain.findings.identity import digest_of_pieces
from reviews.domain.findings.records import Problem

SHA = re.compile(r"[0-9a-f]{7,64}")
_PIECE = 1 << 20
UNNAMED = "upload"
"""Stored as the name of a file that came without one."""


class SameFile(StrEnum):
    """What to do with a file that was uploaded before with other details."""

    AUTO = "auto"
    """Correct the earlier upload if it is plainly the same review, and otherwise keep both."""
    CORRECT = "correct"
    KEEP = "keep"

    @classmethod
    def named(cls, value: str | None) -> "SameFile":
        try:
            return cls(value or cls.AUTO)
        except ValueError as error:
            raise UserError(f"same_file: give one of {', '.join(cls)}") from error


class UploadContext(Record):
    """Facts that the file may lack. Where both state one, the upload wins."""

    commit: Name = ""
    branch: Name = ""
    pull_request: Ordinal = None
    reviewer: Name = ""

    @field_validator("commit")
    @classmethod
    def _is_sha(cls, value: str) -> str:
        if value and not SHA.fullmatch(value.lower()):
            raise ValueError("give a SHA of at least 7 hexadecimal digits, not a ref name")
        return value.lower()

    @field_validator("pull_request", mode="wrap")
    @classmethod
    def _is_number(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value.strip().lstrip("#!") if isinstance(value, str) else value)
        except ValidationError as error:
            raise ValueError("give its number, such as 42") from error

    @classmethod
    def from_values(cls, values: Mapping[str, object]) -> Self:
        """Pick the fields out of command options or query parameters."""
        try:
            return cls.model_validate({name: values.get(name) for name in cls.model_fields})
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            raise UserError(f"{first['loc'][0]}: {cause}") from error

    @property
    def label(self) -> str:
        """Such as `#42 feature 3f2a9c1`, which reads the same in any language."""
        number = f"#{self.pull_request}" if self.pull_request else ""
        return " ".join(filter(None, [self.reviewer, number, self.branch, self.commit[:7]]))

    def updated_by(self, later: Self) -> dict[str, object]:
        """Return the fields that a later upload sets. Blanks and a shortened SHA change nothing."""
        stated = later.model_dump(exclude_defaults=True)
        return stated | ({"commit": self.commit} if self.commit.startswith(later.commit) else {})


def fingerprint_of(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def upload_key(content: bytes, name: str, context: UploadContext) -> str:
    # As one text, a large file with an emoji in it would take four times its size.
    parts = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
    details = (f"\0{part}" for part in (name, *context.model_dump().values()))
    return digest_of_pieces(chain(codecs.iterdecode(parts, "utf-8", "replace"), details))


class Effects(Record):
    """What removing or correcting an upload does to the history."""

    findings_removed: int = 0
    findings_kept: int = 0
    """Findings that the upload affected, and that still exist."""
    findings_changed: int = 0
    """Those of the kept ones that now have another place, date or reviewer."""
    findings_merged: int = 0
    """Findings that became part of another, which takes over their verdicts and links."""
    findings_added: int = 0
    manual_verdicts_removed: int = 0
    links_removed: int = 0
    runs_removed: int = 0
    comments_removed: int = 0
    removed_ids: tuple[str, ...] = Field((), exclude=True)

    def __str__(self) -> str:
        counts = self.model_dump(exclude_defaults=True).items()
        said = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts)
        return said or "no finding is affected"


class Correction(Record):
    """The result of correcting an upload: its details before and after, and the effects."""

    upload: int
    before: UploadContext
    after: UploadContext
    effects: Effects = Effects.model_construct()
    joined: bool = False
    """Another upload had the same file and the corrected details, and the two are now one."""
    waiting: bool = False
    """It is left to a worker, so its effects are not known yet."""

    @property
    def changed(self) -> bool:
        return self.before != self.after

    def __str__(self) -> str:
        return f"{self.before.label or '—'} → {self.after.label or '—'}"


class Receipt(Record):
    """What the uploader is told about one file: its state, its counts and its problems."""

    name: str
    state: str
    """An `Artifact.State`."""
    format: str = ""
    duplicate: bool = False
    findings: int = 0
    new_findings: int = 0
    problems: tuple[Problem, ...] = ()
    id: int | None = None
    """The upload's number. None when the file could not be stored."""
    note: str = ""
    """Says what happened when the same file had been uploaded before."""
    correction: Correction | None = None
    same_file_as: int | None = None
    """An earlier upload of the same bytes, which was kept beside this one."""
