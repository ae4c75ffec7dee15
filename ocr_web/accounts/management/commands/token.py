from argparse import ArgumentParser
from typing import Any

from ocr_web.accounts.models import Token
from ocr_web.accounts.people import find_person
from ocr_web.accounts.tokens import create_token, find_token, hand_over, revoke_token
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.management import base
from reviews.services.repositories import ensure_repository


class Command(base.Command):
    help = "Create, list, hand over and revoke API tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new maintainer token")
        create.add_argument("name", metavar="NAME")
        narrower = create.add_mutually_exclusive_group()
        narrower.add_argument("--upload-only", action="store_true", help="a CI token for --repo")
        narrower.add_argument("--read-only", action="store_true", help="a viewer's token")
        create.add_argument("--repo", metavar="NAME", help="created if it is new")
        create.add_argument("--owner", metavar="PERSON", help="it never does more than they may")
        create.add_argument("--days", type=int, metavar="N", help="it expires after N days")
        passing = actions.add_parser("hand-over", help="give a CI token a new owner")
        passing.add_argument("name", metavar="NAME")
        passing.add_argument("owner", metavar="PERSON")
        actions.add_parser("list", help="list tokens, without their secrets")
        actions.add_parser("revoke", help="revoke a token").add_argument("name", metavar="NAME")

    def run(self, **options: Any) -> None:
        if options["action"] == "create":
            if options["upload_only"] != bool(options["repo"]):
                raise UserError("--upload-only and --repo go together.")
            role = Role.VIEWER if options["read_only"] else Role.MAINTAINER
            owner = find_person(options["owner"]) if options.get("owner") else None
            scope = ensure_repository(options["repo"]) if options["repo"] else role
            self.stdout.write(
                create_token(options["name"], scope, None, options.get("days"), owner)
            )
        elif options["action"] == "hand-over":
            hand_over(find_token(options["name"]), find_person(options["owner"]))
        elif options["action"] == "revoke":
            revoke_token(options["name"])
        else:
            for token in Token.objects.select_related("repo", "created_by"):
                self.print_row(
                    f"id:{token.pk}",
                    token.name,
                    token.grant.role or token.role or f"uploads to {token.repo}",
                    f"owned by {token.created_by}" if token.created_by else "no owner",
                    f"made {token.created_at:%Y-%m-%d}",
                    f"expires {token.expires_at:%Y-%m-%d}" if token.expires_at else "no expiry",
                    token.why_stopped or "works",
                )
