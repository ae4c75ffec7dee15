"""Load a backup, from this release or an earlier one, into SQLite or PostgreSQL."""

import json
import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from django.utils import timezone

from ocr_web.digests.restoring import skip_past_periods
from ocr_web.operations import archive
from ocr_web.operations.backup import FILES_AT_ONCE, ROWS_AT_ONCE, back_up
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.models import ChangeCounter, Repository
from reviews.models.bulk import chunks, insert
from reviews.models.upkeep import triggers
from reviews.services.locks import SCHEMA, exclusively
from reviews.services.schema import ensure_schema

# A server that was only started has these.
_NOT_DATA = "accounts.link", "reviews.changecounter"


def restore(path: Path, replace: bool = False, progress: Progress = silent) -> list[str]:
    """Load a backup, and return warnings for the operator. A bad file changes nothing."""
    notes, safe = [], None
    with archive.opened(path) as (source, manifest), exclusively(SCHEMA):
        graph = MigrationLoader(None).graph
        if not all(node in graph for node in manifest.migrations):
            raise UserError(f"{path} was made by ocr-web {manifest.version}. Upgrade to it first.")
        if _holds_data():
            if not replace:
                raise UserError(
                    "This database holds data. Restore into a new one, or pass --replace."
                )
            safe = settings.HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
            back_up(safe, progress)
            notes.append(f"What was here before is in {safe}.")
        try:
            _put(path, source, manifest, progress)
        except BaseException:
            # Going back to an older schema dropped the newer data, such as who may see what.
            if safe and _is_older(manifest):
                with archive.opened(safe) as before:
                    _put(safe, *before, progress)
            raise
        skip_past_periods()
        # Every machine's index then starts anew, and no one stays logged in as someone else.
        ChangeCounter.objects.update(epoch=uuid4())
        Session.objects.all().delete()
        Repository.objects.update(last_attempt_at=None)
        shutil.rmtree(settings.HOME / "clones", ignore_errors=True)
    if manifest.key != archive.key_fingerprint() and _holds_credentials():
        notes.append(
            "Stored credentials were encrypted under another secret key. Copy the old data "
            "folder's secret_key file, or set OCR_WEB_SECRET_KEY to it, or enter them again."
        )
    return notes


def _is_older(manifest: archive.Manifest) -> bool:
    return not set(manifest.migrations) <= set(MigrationLoader(None).graph.leaf_nodes())


def _put(path: Path, source: ZipFile, manifest: archive.Manifest, progress: Progress) -> None:
    """Migrate to the backup's schema, load its rows, and migrate to the present schema again."""
    executor = MigrationExecutor(connection)
    try:
        executor.migrate(manifest.migrations)
        schema = executor.loader.project_state(manifest.migrations).apps
        _load(source, manifest, archive.our_models(schema), progress)
    except (LookupError, ValueError, TypeError, FieldDoesNotExist, ValidationError) as error:
        raise UserError(f"{path} is damaged: {error}") from error
    except (IntegrityError, DataError) as error:
        raise UserError(f"{path} does not fit this database: {error}") from error
    finally:
        ensure_schema()


def _holds_data() -> bool:
    models = archive.kept_models(apps)
    return any(m._default_manager.exists() for label, m in models.items() if label not in _NOT_DATA)


def _holds_credentials() -> bool:
    return any(
        model._default_manager.exclude(**{field.name: ""}).exists()
        for model in archive.kept_models(apps).values()
        for field in model._meta.concrete_fields
        if field.name.startswith("sealed_")
    )


@transaction.atomic
def _load(
    source: ZipFile, manifest: archive.Manifest, models: dict[str, type[Model]], progress: Progress
) -> None:
    # `ensure_schema` puts them back and counts all the rows at once, which is much quicker.
    triggers.drop(connection)
    # An app that is newer than the backup is emptied too, or its rows would name other people.
    ours = {
        model._meta.db_table for model in (*models.values(), *archive.our_models(apps).values())
    }
    tables = sorted(ours.intersection(connection.introspection.table_names()))
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
    for done, (label, table) in enumerate(manifest.tables.items()):
        progress("Restoring", done, len(manifest.tables))
        model = models[label]
        fields = {field.attname: field for field in model._meta.concrete_fields}
        columns = [fields[name] for name in table.columns]
        with source.open(archive.member_of(label)) as member:
            for lines in chunks(member, FILES_AT_ONCE if "compressed" in fields else ROWS_AT_ONCE):
                insert(model, [_row_of(line, columns) for line in lines])
        if model._base_manager.count() != table.rows:
            raise ValueError(f"{label} lacks some of its rows")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _row_of(line: bytes, columns: list["Field[Any, Any]"]) -> dict[str, Any]:
    """Parse one line of a table's file, which is a JSON array with a value for each column."""
    pairs = zip(columns, json.loads(line), strict=True)
    return {column.attname: column.to_python(value) for column, value in pairs}
