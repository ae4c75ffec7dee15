"""`ocr-web incident`: check whether a review warned of a production error."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviews.formats import sentry
from reviews.gateways.files import read_bytes
from reviews.management import base
from reviews.queries.links.incidents import caveats
from reviews.serializers import IncidentSerializer
from reviews.services.links import incidents


class Command(base.Command):
    help = "Check whether a review warned of a Sentry error, and list the matching findings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "error",
            metavar="ERROR",
            help="a Sentry link or ID, a file with an event's JSON, or - for standard input",
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        given = options["error"]
        if given == "-" or given.endswith(".json") or Path(given[:200]).is_file():
            event = sentry.read_event(sentry.parse(read_bytes(given)))
            incident = incidents.investigate(event)
        else:
            incident = incidents.look_up_now(sentry.read_reference(given))
        for caveat in caveats(incident):
            self.warn(caveat)
        found = IncidentSerializer(incident).data
        if options["json"]:
            self.print_json(found)
            return
        for warning in found["warnings"]:
            self.print_row(*map(warning.get, ("id", "outcome", "first_seen", "title")))
            self.print_row(" " * 12, warning["why"])
        if not found["warnings"]:
            self.print_row("No warning found.")
