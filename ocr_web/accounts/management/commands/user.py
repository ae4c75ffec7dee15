"""`ocr-web user`: invite people, reset passwords and list accounts."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ocr_web.accounts import people
from ocr_web.accounts.management.arguments import (
    add_names,
    limit_cells,
    names_in,
    repositories_named,
)
from ocr_web.accounts.models import User
from ocr_web.accounts.wording import repository_names
from reviews.domain.access import Role
from reviews.management import base


class Command(base.Command):
    help = "Invite people, reset their passwords, and list them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        invite = actions.add_parser("invite", help="print a link that creates an account")
        invite.add_argument(
            "--role",
            choices=[role.value for role in Role],
            default="viewer",
            help="default: viewer",
        )
        add_names(invite, "--repo", "limit the person to these repositories")
        reset = actions.add_parser("reset", help="print a link that sets a new password")
        reset.add_argument("name", metavar="NAME")
        actions.add_parser("list", help="list people")

    def run(self, **options: Any) -> None:
        address = settings.LINK_URL
        if options["action"] == "invite":
            repos = repositories_named(names_in(options, "repo")) or None
            self.stdout.write(address + people.invite_link(Role(options["role"]), repos=repos))
        elif options["action"] == "reset":
            self.stdout.write(address + people.reset_link(people.find_person(options["name"])))
        else:
            self._list()

    def _list(self) -> None:
        everyone = list(User.objects.prefetch_related("memberships__team"))
        User.read_limits(everyone)
        names = repository_names()
        for user in everyone:
            cells = [user.role if user.is_active else "deactivated"]
            if user.role != Role.ADMIN:
                cells += limit_cells(user, names)
            elif user.is_limited:
                cells.append("limit paused")
            if teams := sorted(member.team.name for member in user.memberships.all()):
                cells.append(f"teams: {', '.join(teams)}")
            self.print_row(user.username, *cells)
