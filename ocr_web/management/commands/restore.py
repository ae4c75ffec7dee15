"""`ocr-web restore`: load a backup into the configured database."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ocr_web.operations.restore import restore
from reviews.management import base
from reviews.models import Finding
from reviews.services import audit


class Command(base.Command):
    help = "Load a backup into SQLite or PostgreSQL. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--replace", action="store_true", help="back up the present data, then replace it"
        )

    def run(self, **options: Any) -> None:
        with self.changing_data() as progress:
            for note in restore(options["file"], options["replace"], progress):
                self.warn(note)
            audit.log(self.actor, "backup.restore", options["file"].name)
        self.print_row(f"Restored, with {base.counted(Finding.objects.count(), 'finding')}.")
