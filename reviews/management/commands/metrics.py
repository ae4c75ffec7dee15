"""`ocr-web metrics`: print acceptance and noise rates."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.verdicts import Basis
from reviews.management import base
from reviews.queries.metrics import DIMENSIONS, Selection, rate_rows, rates_csv
from reviews.queries.repositories import one_or_all

WIDTH = 22


class Command(base.Command):
    help = (
        "Print how often findings are accepted, are false positives or are noise, and how many "
        "have a verdict."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repo", metavar="NAME", help="only this repository; default: all")
        parser.add_argument(
            "--by",
            choices=DIMENSIONS,
            default="category",
            help="what to group by; default: %(default)s",
        )
        kinds = [*map(str, ReviewerKind), "all"]
        parser.add_argument(
            "--kind",
            action="append",
            choices=kinds,
            help="the kind of reviewer; repeatable; default: ai",
        )
        parser.add_argument(
            "--basis",
            action="append",
            choices=[*map(str, Basis)],
            help="count only verdicts from this kind of evidence, and treat the others as open; "
            "repeatable",
        )
        parser.add_argument(
            "--placement",
            action="append",
            choices=[*map(str, Placement)],
            help="only findings from inline threads, review bodies or reports; repeatable",
        )
        self.add_period_options(parser)
        parser.add_argument(
            "--reviewer", help="only this reviewer's findings; part of the login is enough"
        )
        parser.add_argument(
            "--limit", type=int, metavar="N", help="only the first N rows; default: all"
        )
        parser.add_argument("--csv", action="store_true", help="print CSV")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        one_or_all(options["repo"])
        selection, by = Selection(options), options["by"]
        if (limit := options.get("limit")) is not None and limit < 1:
            raise UserError("--limit must be at least 1.")
        tallies = selection.some_tallies(by, 0, limit).tallies if limit else selection.tallies(by)
        if options["json"]:
            self.print_json(rate_rows(selection, by, tallies))
        elif options["csv"]:
            self.stdout.write("".join(rates_csv(selection, by, tallies)), ending="")
        else:
            self._row(by, "acceptance", "false positives", "noise", "has a verdict")
            for t in tallies:
                name = "–" if t.key is None else selection.name_of(t, by)
                self._row(name, t.acceptance, t.false_positives, t.noise, t.coverage)

    def _row(self, *cells: object) -> None:
        self.print_row(*(str(cell).ljust(WIDTH) for cell in cells[:-1]), cells[-1])
