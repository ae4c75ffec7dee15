"""`ocr-web verdict`: set a finding's verdict manually."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.management import base
from reviews.queries.findings import find_finding
from reviews.serializers import FindingSerializer
from reviews.services.verdicts import manual


class Command(base.Command):
    help = "Set a finding's verdict manually. A manual verdict overrides all other evidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "finding",
            metavar="FINDING_ID",
            help="the ID that `ocr-web findings` or the finding's page shows",
        )
        parser.add_argument("outcome", metavar="OUTCOME", nargs="?", help=", ".join(Outcome))
        parser.add_argument(
            "--reason",
            default="",
            metavar="TEXT",
            help="the reason for the verdict, shown on the finding's page",
        )
        parser.add_argument(
            "--category", choices=[*map(str, Category)], help="correct the finding's category"
        )
        parser.add_argument(
            "--undo", action="store_true", help="take back the finding's manual verdicts"
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        finding = find_finding(options["finding"])
        outcome = outcome_of(options["outcome"] or "")
        if not outcome and (options["outcome"] or not (options["undo"] or options["category"])):
            raise UserError(f"The verdict must be one of: {', '.join(Outcome)}.")
        with self.changing_data():
            if options["undo"] and not manual.undo([finding], self.actor):
                self.warn("Nothing was undone: this finding has no manual verdict.")
            if outcome:
                ruling = manual.rule([finding], outcome, self.actor, options["reason"])
                for old in ruling.overruled.values():
                    self.warn(f"This overrules {old.outcome}, by {old.actor}.")
            if options["category"]:
                manual.set_category([finding], Category(options["category"]), self.actor)
        finding.refresh_from_db()
        if options["json"]:
            self.print_json(FindingSerializer(finding).data)
        else:
            self.print_row(finding.id, finding.outcome, finding.category, finding.title)
