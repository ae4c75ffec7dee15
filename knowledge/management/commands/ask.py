"""`ocr-web ask`: have a model answer a question from the review history."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from knowledge.asking import prompt, service
from knowledge.asking.answers import Answer
from reviews.domain.errors import UserError
from reviews.management import base


class Command(base.Command):
    help = "Have a model answer a question from the top search results, with checked quotations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "question", metavar="QUESTION", nargs="+", help="such as: why are sessions in redis"
        )
        parser.add_argument(
            "--repo", metavar="NAME", default="", help="search only this repository"
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        model = prompt.chosen_writer().model
        with self.changing_data():
            """Leaving this block updates the search index, so the search sees everything."""
        inquiry = service.Inquiry(service.Asker(), " ".join(options["question"]), options["repo"])
        with self.showing_progress() as progress:
            progress(f"Asking {model}")
            answer = service.ask(inquiry)
        if options["json"]:
            self.print_json(answer.as_json())
        if answer.has_failed:
            raise UserError(answer.message)
        if not options["json"]:
            self._print(answer)

    def _print(self, answer: Answer) -> None:
        for claim, source in answer.cited:
            day = f"{claim.date:%Y-%m-%d}" if claim.date else ""
            who = ", ".join(filter(None, [claim.author, day, source.repo]))
            self.print_row(("[superseded] " if source.superseded else "") + claim.text)
            self.print_row("", f"> {claim.before}{claim.quote}{claim.after}")
            self.print_row("", who, settings.LINK_URL + source.url)
            self.print_row()
        self.print_row(answer.message)
