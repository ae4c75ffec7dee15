"""`ocr-web judge`: compare the judge with manual verdicts."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.outcomes.rates import DECIDED
from reviews.judge import wording
from reviews.judge.agreement import Agreement, agreement_in
from reviews.judge.serializers import AgreementSerializer
from reviews.management import base
from reviews.queries.repositories import find_repository


class Command(base.Command):
    help = (
        "Show how often the judge (an optional language model) agrees with your team's manual "
        "verdicts, as of the last sync."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repo", metavar="NAME", help="only this repository; default: all")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        found = agreement_in(find_repository(options["repo"]) if options["repo"] else None)
        if options["json"]:
            self.print_json(AgreementSerializer(found).data)
            return
        for sentence in wording.conclusion(found), *wording.details(found):
            self.print_row(sentence)
        if found.checked:
            self._print_tables(found)

    def _print_tables(self, found: Agreement) -> None:
        self.print_row()
        rows = [(team, *counts.values()) for team, counts in found.judge.confusion.items()]
        for name, *cells in ("team \\ judge", *DECIDED, "abstained"), *rows:
            self.print_row(f"{name:14}", *(f"{cell:>14}" for cell in cells))
        if found.disagreements:
            self.print_row()
        for one in found.disagreements:
            verdicts = f"team: {one.team:14}", f"judge: {one.judge:14}"
            self.print_row(one.finding.id, *verdicts, one.finding.title)
