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
    help = "Record what became of a finding. It outweighs all other evidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "finding", metavar="FINDING_ID", help="as `findings` or its page shows it"
        )
        parser.add_argument("outcome", metavar="OUTCOME", nargs="?", help=", ".join(Outcome))
        parser.add_argument(
            "--reason", default="", metavar="TEXT", help="why, for whoever reads it later"
        )
        parser.add_argument("--category", choices=[*map(str, Category)], help="correct it")
        parser.add_argument("--undo", action="store_true", help="retract its manual verdicts")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        finding = find_finding(options["finding"])
        outcome = outcome_of(options["outcome"] or "")
        if not outcome and (options["outcome"] or not (options["undo"] or options["category"])):
            raise UserError(f"The outcome is one of: {', '.join(Outcome)}.")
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
