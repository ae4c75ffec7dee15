"""The backup file's format: a zip with a manifest, and one JSON Lines file for each table."""

import base64
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps
from django.db.models import Model
from django.utils.crypto import salted_hmac
from pydantic import BaseModel, ValidationError

from reviews.domain.errors import UserError

FORMAT = 1
MANIFEST = "manifest.json"
APPS = "reviews", "knowledge", "accounts", "teams", "sign_on", "digests", "account", "socialaccount"
# What no backup holds, and why: a whole app, or one of its tables.
LEFT_OUT = {
    "reviews.rollup": "It is counted again after a restore.",
    "reviews.change": "Every index starts anew after a restore.",
    "reviews.heartbeat": "It matters for minutes.",
    "accounts.loginattempt": "It matters for minutes.",
    "knowledge.question": "It matters for an hour.",
    "knowledge.consulted": "It matters for an hour.",
    "sign_on.loginlink": "It matters for an hour.",
    "sign_on.turnedaway": "It matters for days, and names people who have no account.",
    "submissions": "Receipts and held forms belong to sessions.",
    "sessions": "A restore logs everyone out.",
    "socialaccount.socialapp": "It stays empty, because providers come from the settings.",
    "socialaccount.socialtoken": "It stays empty, because no provider's token is kept.",
    "account": "allauth's e-mail addresses stay empty.",
    "auth": "Django's groups and permissions are not used.",
    "contenttypes": "Migrating fills it.",
}


class Table(BaseModel):
    """One table's columns and row count, as the manifest lists them."""

    columns: list[str]
    rows: int


class Manifest(BaseModel):
    """The backup's table of contents, which is stored as `manifest.json`."""

    format: int
    version: str
    migrations: list[tuple[str, str]]
    """The schema that the rows fit. A later release loads them into it, and then migrates."""
    key: str
    """Identifies the secret key, to tell whether the credentials can be decrypted. It is not the
    key."""
    tables: dict[str, Table]


def key_fingerprint() -> str:
    """Return a short hash that identifies the secret key without revealing it."""
    return salted_hmac("ocr-web.backup", "key", algorithm="sha256").hexdigest()[:16]


def our_models(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in models if m._meta.app_label in APPS}


def kept_models(apps: Apps) -> dict[str, type[Model]]:
    """Return the models whose rows go into a backup, by label."""
    return {label: model for label, model in our_models(apps).items() if not why_left_out(label)}


def why_left_out(label: str) -> str:
    return LEFT_OUT.get(label) or LEFT_OUT.get(label.partition(".")[0], "")


def member_of(label: str) -> str:
    return f"tables/{label}.jsonl"


def line_of(row: tuple[Any, ...]) -> bytes:
    return json.dumps(row, default=_as_text, ensure_ascii=False).encode() + b"\n"


def _as_text(value: object) -> str:
    """Encode a value that JSON lacks, in the form that its field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Open a backup, after checking its format and every checksum."""
    try:
        archive = ZipFile(path)
    except BadZipFile as error:
        raise UserError(f"{path} is not an ocr-web backup, or is cut off.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    with archive:
        try:
            stated = json.loads(archive.read(MANIFEST))
            if stated["format"] != FORMAT:
                raise UserError(f"{path} was made by a newer ocr-web. Upgrade, then restore it.")
            manifest = Manifest.model_validate(stated)
            if archive.testzip() or {*map(member_of, manifest.tables)} - {*archive.namelist()}:
                raise BadZipFile
        except (LookupError, TypeError, ValidationError) as error:
            raise UserError(f"{path} is not an ocr-web backup.") from error
        except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError) as error:
            raise UserError(f"{path} is damaged.") from error
        yield archive, manifest
