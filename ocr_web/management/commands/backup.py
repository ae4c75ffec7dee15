"""`ocr-web backup`: write all the data to one file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ocr_web.operations.backup import back_up
from reviews.management import base


class Command(base.Command):
    help = "Write all the data to one file. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="the file to write, such as backup.zip"
        )

    def run(self, **options: Any) -> None:
        with self.showing_progress() as progress:
            manifest = back_up(options["file"], progress)
        rows = sum(table.rows for table in manifest.tables.values())
        self.print_row(f"Wrote {base.counted(rows, 'row')} to {options['file']}.")
