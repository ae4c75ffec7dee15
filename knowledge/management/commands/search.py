from argparse import ArgumentParser
from typing import Any

from knowledge.services import searching
from reviews.management import base


class Command(base.Command):
    help = "Search commits, findings, pull requests, discussions and traces."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "query", metavar="QUERY", nargs="+", help="put -- before one that starts with a dash"
        )
        parser.add_argument("--repo", metavar="NAME", default="", help="default: all")
        parser.add_argument(
            "--limit",
            type=int,
            default=searching.DEFAULT_LIMIT,
            metavar="N",
            help="how many results to print",
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        with self.changing_data():
            """A command can wait for the index, which this brings up to date."""
        answer = searching.search(" ".join(options["query"]), options["repo"], options["limit"])
        if options["json"]:
            self.print_json(answer.as_json())
            return
        for result in answer.found.results:
            document = result.document
            number = document.facts.get("pull_request")
            name = f"#{number}" if number else document.id[:12]
            self.print_row(f"{document.kind:10}", name, result.repo, result.title.text)
            if result.snippet.text != result.title.text:
                self.print_row(" " * 10, result.snippet.text)
            if result.reason.text:
                self.print_row(" " * 10, f"{document.facts['outcome']}: {result.reason.text}")
        if answer.meant:
            self.warn(f"Did you mean: {answer.meant}")
        self.warn(f"{len(answer.found.results):,} of {answer.found.count:,} results")
