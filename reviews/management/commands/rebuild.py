"""`ocr-web rebuild`: recompute the history from git and the stored files."""

from argparse import ArgumentParser
from typing import Any

from reviews.management.syncing import SyncingCommand
from reviews.queries.repositories import one_or_all
from reviews.services.sync import rebuild_repository


class Command(SyncingCommand):
    help = "Recompute the history from git and the stored files. IDs and verdicts are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?", help="the repository (default: all)")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        self.sync_all(one_or_all(options["name"]), options["json"], rebuild_repository)
