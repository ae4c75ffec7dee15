"""`ocr-web findings`: list findings."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from reviews.domain.findings.threads import Placement
from reviews.formats.spreadsheet import csv_lines
from reviews.management import base
from reviews.models import Finding
from reviews.models.bulk import chunks
from reviews.queries.findings import all_findings
from reviews.queries.repositories import find_repository
from reviews.serializers import FindingSerializer


class Command(base.Command):
    help = "List findings, newest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repo", metavar="NAME", help="only this repository; default: all")
        parser.add_argument(
            "--placement",
            action="append",
            choices=[*map(str, Placement)],
            help="only findings from inline threads, review bodies or reports; repeatable",
        )
        parser.add_argument("--csv", action="store_true", help="print CSV")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        rows = all_findings()
        if options["repo"]:
            rows = rows.filter(repo=find_repository(options["repo"]))
        if placements := options.get("placement"):
            rows = rows.filter(placement__in=placements)
        if options.get("csv") and not options["json"]:
            self._print_csv(rows)
            return
        if options["json"]:
            self.print_json_array(map(FindingSerializer().to_representation, rows.iterator()))
            return
        for finding in rows.iterator():
            state = f"{finding.severity:8}", f"{finding.outcome:14}"
            self.print_row(finding.id, *state, finding.place or "-", finding.title)

    def _print_csv(self, rows: QuerySet[Finding]) -> None:
        shape = FindingSerializer()
        found = map(shape.to_representation, rows.iterator())
        # Each write ends a line, so the byte order mark must go out together with the header.
        for lines in chunks(csv_lines(found, blank=dict.fromkeys(shape.fields))):
            self.stdout.write("".join(lines), ending="")
