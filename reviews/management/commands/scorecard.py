"""`ocr-web scorecard`: compare AI reviewers."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from reviews.domain.errors import UserError
from reviews.management import base
from reviews.queries.metrics import Selection
from reviews.queries.repositories import one_or_all
from reviews.scorecard.card import EVIDENCE, scorecard_for
from reviews.scorecard.exports import FORMATS


class Command(base.Command):
    help = "Compare AI reviewers on the pull requests that they share, and say if one is better."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repo", metavar="NAME", help="only this repository; default: all")
        parser.add_argument(
            "--compare",
            action="append",
            metavar="REVIEWER",
            help="a reviewer to compare; repeatable; default: those that share the most pull "
            "requests",
        )
        parser.add_argument(
            "--evidence",
            choices=EVIDENCE,
            default="all",
            help="with `code`, acceptance is read from the code alone; default: %(default)s",
        )
        self.add_period_options(parser)
        parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        one_or_all(options["repo"])
        by_code = options["evidence"] == "code"
        card = scorecard_for(Selection(options), options["compare"] or (), by_code)
        if card.absent:
            known = ", ".join(entry.reviewer for entry in card.entries[:10]) or "none"
            raise UserError(f"{card.absent[0]} has no AI findings to compare. Known: {known}.")
        if options["json"]:
            self.print_json(card.as_json())
        else:
            self.stdout.write(FORMATS[options["format"]](card, settings.PUBLIC_URL), ending="")
