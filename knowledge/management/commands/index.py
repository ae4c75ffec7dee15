"""`ocr-web index`: update this machine's search index."""

import sys
import time
from argparse import ArgumentParser
from typing import Any

from knowledge.meaning import filling
from knowledge.meaning.status import status
from knowledge.services import indexing
from reviews.domain.progress import silent
from reviews.management import base

# Without a terminal, such as in a CI log, progress is a line this often.
LINE_SECONDS = 10


class Command(base.Command):
    help = "Update this machine's search index, and report whether search by meaning is ready."

    _stage, _said_at = ("", False), 0.0

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--wait",
            action="store_true",
            help="also prepare search by meaning: download the model and embed every document",
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        if indexing.is_current() and indexing.is_damaged():
            indexing.discard()
        with self.changing_data() as bars:
            progress = self._in_lines if bars is silent else bars
            indexing.catch_up(progress)
            if options["wait"]:
                filling.fill(progress)
        meaning = status()
        if options["json"]:
            self.print_json({"meaning": meaning.as_json()})
            return
        self.print_row(f"The search index is up to date. {meaning.sentence}")
        if meaning.is_amiss:
            self.warn("To prepare search by meaning, start the server or run: ocr-web index --wait")

    def _in_lines(self, step: str, done: int = 0, total: int = 0) -> None:
        stage = step, done == total
        if stage != self._stage or time.monotonic() - self._said_at > LINE_SECONDS:
            self._stage, self._said_at = stage, time.monotonic()
            print(f"{step}: {done:,} of {total:,}" if total else step, file=sys.stderr)
