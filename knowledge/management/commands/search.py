"""`ocr-web search`: search the review history."""

from argparse import ArgumentParser
from typing import Any

from knowledge.meaning.status import status
from knowledge.queries.results import Result
from knowledge.services import searching
from reviews.management import base


class Command(base.Command):
    help = "Search the review history, and show what was decided about each finding."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "query",
            metavar="QUERY",
            nargs="+",
            help="words and filters; put -- before a query that starts with a dash",
        )
        parser.add_argument(
            "--repo", metavar="NAME", default="", help="search only this repository"
        )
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
            """Leaving this block updates the search index, so the search sees everything."""
        answer = searching.search(" ".join(options["query"]), options["repo"], options["limit"])
        if options["json"]:
            self.print_json(answer.as_json())
            return
        for result in answer.found.results:
            self._print(result)
        if (meaning := status()).is_amiss:
            self.warn(f"{meaning.sentence} Without a server, run: ocr-web index --wait")
        if answer.meant:
            self.warn(f"Did you mean: {answer.meant}")
        self.warn(f"{len(answer.found.results):,} of {answer.found.count:,} results")

    def _print(self, result: Result) -> None:
        document, conclusion = result.document, result.conclusion
        number = document.facts.get("pull_request")
        name = f"#{number}" if number else document.id[:12]
        self.print_row(f"{document.kind:10}", name, result.repo, result.title.text)
        lines, facts = [result.context.text], []
        for label, remark, _ in result.quotes:
            day = f"{remark.at:%Y-%m-%d}" if remark.at else ""
            about = " · ".join(filter(None, [label, remark.author, day]))
            lines.append(f"{about}: {remark.text}" if remark.text else about)
        if conclusion:
            lead = "Superseded by" if document.kind == "decision" else "Recorded as"
            lines += (f"{lead} decision {one.pk}: {one.title}" for one in conclusion.decisions)
            if conclusion.outcome:
                label = "Status" if document.kind == "decision" else "Verdict"
                facts.append(f"{label}: {conclusion.outcome}")
            if conclusion.pull_request and document.kind != "pull_request":
                facts.append(f"Pull request {conclusion.pull_request}")
        if result.by_meaning:
            facts.append("Found by meaning")
        for line in filter(None, [*lines, " · ".join(facts)]):
            self.print_row(" " * 10, line)
