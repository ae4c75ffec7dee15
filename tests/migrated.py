"""An empty, migrated SQLite database that tests copy, because migrating takes many seconds.

It is kept in pytest's cache folder, under a hash of every migration, so it is never out of date.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from filelock import FileLock

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / ".pytest_cache" / "migrated"


def copy_migrated_database(target):
    Path(target).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copyfile(_template(), target)


@cache
def _template():
    FOLDER.mkdir(parents=True, exist_ok=True)
    template = FOLDER / f"{_hash_of_migrations()}.sqlite3"
    with FileLock(FOLDER / "lock"):
        if not template.exists():
            _migrate(template)
    return template


def _hash_of_migrations():
    digest = hashlib.sha256()
    for app in apps.get_app_configs():
        for file in sorted(Path(app.path, "migrations").glob("*.py")):
            digest.update(f"{app.label}/{file.name}".encode() + file.read_bytes())
    return digest.hexdigest()[:16]


def _migrate(template):
    """Run a real command on an empty data folder, as a user's first command does."""
    with TemporaryDirectory(dir=FOLDER) as home:
        env = os.environ | {"OCR_WEB_HOME": home}
        command = [sys.executable, "-m", "ocr_web", "token", "list"]
        subprocess.run(command, env=env, cwd=ROOT, check=True)
        assert not Path(home, "db.sqlite3-wal").exists(), "Some tables are still in the log."
        Path(home, "db.sqlite3").rename(template)
