"""`ocr-web price`: set what reviewers cost."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.errors import UserError
from reviews.management import base
from reviews.queries.repositories import find_repository
from reviews.scorecard import prices
from reviews.scorecard.costs import price_as_json
from reviews.scorecard.models import Price
from reviews.scorecard.wording import place_of

ACTIONS = {
    "list": "list the prices",
    "set": "set what a reviewer costs",
    "remove": "remove a price",
}


class Command(base.Command):
    help = (
        "Set what reviewers cost, so that the scorecard can show the cost of each accepted finding."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        sub = {name: actions.add_parser(name, help=h, description=h) for name, h in ACTIONS.items()}
        for name in "set", "remove":
            sub[name].add_argument(
                "reviewer",
                metavar="REVIEWER",
                help="the reviewer's name, as the scorecard shows it",
            )
            sub[name].add_argument(
                "--repo",
                metavar="NAME",
                help="the repository that the price is for; default: all together",
            )
        sub["set"].add_argument("amount", metavar="AMOUNT", help="such as 240 or 0.35")
        sub["set"].add_argument("--per", required=True, choices=Price.Per.values)
        sub["set"].add_argument(
            "--currency", default="USD", help="only a label, never converted; default: %(default)s"
        )
        self.add_json_flag(sub["list"])

    def run(self, **options: Any) -> None:
        repo = find_repository(options["repo"]) if options.get("repo") else None
        if options["action"] == "set":
            terms = prices.Terms(options)
            for name, causes in terms.errors.items():
                raise UserError(f"{name}: {causes[0]}")
            self._print(
                prices.set_price(options["reviewer"], repo, self.actor, **terms.cleaned_data)
            )
        elif options["action"] == "remove":
            if not prices.remove_price(options["reviewer"], repo, self.actor):
                raise UserError("There is no such price. `ocr-web price list` shows them all.")
        elif options["json"]:
            self.print_json_array(map(price_as_json, Price.objects.select_related("repo")))
        else:
            for price in Price.objects.select_related("repo"):
                self._print(price)

    def _print(self, price: Price) -> None:
        self.print_row(price.reviewer, f"{price}, in {place_of(price)}")
