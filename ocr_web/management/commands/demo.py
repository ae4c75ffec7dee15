"""`ocr-web demo`: load the sample repositories."""

from argparse import ArgumentParser
from typing import Any

from ocr_web.sample import loading
from reviews.management.syncing import SyncingCommand


class Command(SyncingCommand):
    help = "Load two generated repositories with half a year of reviews, marked as sample data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", action="store_true", help="remove the sample instead")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        if options["remove"]:
            with self.changing_data():
                loading.remove(self.actor)
            return self.sync_all([], options["json"])
        with self.showing_progress() as progress:
            repos = loading.load(self.actor, progress)
        return self.sync_all(repos, options["json"])
