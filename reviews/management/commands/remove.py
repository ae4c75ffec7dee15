"""`ocr-web remove`: delete a repository from ocr-web."""

from argparse import ArgumentParser
from typing import Any

from reviews.management import base
from reviews.queries.repositories import find_repository
from reviews.services.repositories import remove


class Command(base.Command):
    help = "Delete a repository from ocr-web, with its findings and verdicts. Git is not changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the repository's name")

    def run(self, **options: Any) -> None:
        with self.changing_data():
            remove(find_repository(options["name"]))
