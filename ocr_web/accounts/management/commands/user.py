from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from reviews.domain.access import Role
from reviews.management import base


class Command(base.Command):
    help = "Print a one-time link that invites a person or resets a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        invite = actions.add_parser("invite", help="print a link that creates an account")
        invite.add_argument("--role", choices=[role.value for role in Role], default="viewer")
        reset = actions.add_parser("reset", help="print a link that sets a new password")
        reset.add_argument("name", metavar="NAME")
        actions.add_parser("list", help="list people")

    def run(self, **options: Any) -> None:
        address = settings.LINK_URL
        if options["action"] == "invite":
            self.stdout.write(address + people.invite_link(Role(options["role"])))
        elif options["action"] == "reset":
            self.stdout.write(address + people.reset_link(people.find_person(options["name"])))
        else:
            for user in User.objects.all():
                self.print_row(user.username, user.role if user.is_active else "deactivated")
