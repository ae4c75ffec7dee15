"""Find and read the reviewers file, which whoever runs ocr-web (the operator) writes."""

import os
from pathlib import Path

from platformdirs import user_config_path

from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Setup
from reviews.formats.config import policy_file, yaml_text
from reviews.formats.source_file import decode
from reviews.gateways.files import read_bytes

VARIABLE = "OCR_WEB_REVIEWERS"


def location() -> Path:
    """The file's path. It is never in a repository, as it names commands and where code is sent."""
    return (
        Path(_named()).expanduser() if _named() else user_config_path("ocr-web") / "reviewers.yaml"
    )


def _named() -> str:
    return os.environ.get(VARIABLE, "").strip()


def read_setup() -> Setup:
    path = location()
    if not _named() and not path.exists():
        return Setup()
    text = decode(read_bytes(str(path)))
    try:
        return policy_file.validated(Setup, yaml_text.load(text) or {})
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
