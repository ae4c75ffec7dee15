"""Write a consistent snapshot of all the data to a backup file, without blocking writers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from ocr_web.operations import archive
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent

# A row may hold a whole uploaded file.
FILES_AT_ONCE, ROWS_AT_ONCE = 8, 1000


def back_up(path: Path, progress: Progress = silent) -> archive.Manifest:
    """Write a backup to `path`. The file appears atomically, and only its owner can read it."""
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"{path} must be a file's name, in a folder that exists.")
    models, tables = archive.kept_models(apps), {}
    with NamedTemporaryFile(dir=path.parent, prefix=".backup-") as draft:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=3) as output, _snapshot():
            for done, (label, model) in enumerate(models.items()):
                progress("Backing up", done, len(models))
                tables[label] = _write(output, label, model)
            leaves = MigrationLoader(None).graph.leaf_nodes()
            manifest = archive.Manifest(
                format=archive.FORMAT,
                version=version("ocr-web"),
                migrations=[leaf for leaf in leaves if leaf[0] in archive.APPS],
                key=archive.key_fingerprint(),
                tables=tables,
            )
            output.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(path)
        # Closing the draft deletes its name.
        Path(draft.name).touch()
    return manifest


def _write(output: ZipFile, label: str, model: type[Model]) -> archive.Table:
    table = archive.Table(columns=[f.attname for f in model._meta.concrete_fields], rows=0)
    rows = model._base_manager.order_by().values_list(*table.columns)
    with output.open(archive.member_of(label), "w", force_zip64=True) as member:
        for row in rows.iterator(FILES_AT_ONCE if "compressed" in table.columns else ROWS_AT_ONCE):
            member.write(archive.line_of(row))
            table.rows += 1
    return table


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read from one snapshot of the database. `atomic` would take SQLite's write lock."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
