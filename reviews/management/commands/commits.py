"""`ocr-web commits`: list commits."""

from argparse import ArgumentParser
from typing import Any

from reviews.management import base
from reviews.queries.commits import all_commits
from reviews.queries.repositories import find_repository
from reviews.serializers import CommitSerializer


class Command(base.Command):
    help = "List commits, newest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repo", metavar="NAME", help="only this repository (default: all)")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        rows = all_commits()
        if options["repo"]:
            rows = rows.filter(repo=find_repository(options["repo"]))
        if options["json"]:
            self.print_json_array(map(CommitSerializer().to_representation, rows.iterator()))
            return
        for commit in rows.iterator():
            self.print_row(commit.sha[:10], f"{commit.review_status or '-':10}", commit.subject)
