"""`ocr-web token`: create, list, hand over and revoke API tokens."""

from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from ocr_web.accounts.management.arguments import (
    add_names,
    limit_cells,
    names_in,
    repositories_named,
)
from ocr_web.accounts.models import Token
from ocr_web.accounts.people import find_person
from ocr_web.accounts.tokens import create_token, find_token, hand_over, revoke_token, with_grants
from ocr_web.accounts.wording import repository_names
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.management import base
from reviews.management.new_repository import warn_if_new_and_open
from reviews.services.repositories import ensure_repository


class Command(base.Command):
    help = "Create, list, hand over and revoke API tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser(
            "create", help="create a token and print it; by default it can read and maintain"
        )
        # Optional only here, because `--repo` takes a name that comes after it.
        create.add_argument("name", metavar="NAME", nargs="?", help="the token's name (required)")
        narrower = create.add_mutually_exclusive_group()
        narrower.add_argument(
            "--upload-only",
            action="store_true",
            help="make a CI token that can only upload to --repo",
        )
        narrower.add_argument(
            "--read-only", action="store_true", help="make a token that can only read"
        )
        add_names(
            create,
            "--repo",
            "limit the token to these repositories; --upload-only takes one, and creates it if new",
        )
        create.add_argument(
            "--owner", metavar="PERSON", help="the token never has more access than this person"
        )
        create.add_argument("--days", type=int, metavar="N", help="expire the token after N days")
        passing = actions.add_parser(
            "hand-over", help="give a CI token a new owner, keeping its secret"
        )
        passing.add_argument("name", metavar="NAME")
        passing.add_argument("owner", metavar="PERSON")
        actions.add_parser("list", help="list tokens, without their secrets")
        actions.add_parser("revoke", help="revoke a token").add_argument("name", metavar="NAME")

    def run(self, **options: Any) -> None:
        if options["action"] == "create":
            self.stdout.write(_create(self, options))
        elif options["action"] == "hand-over":
            hand_over(find_token(options["name"]), find_person(options["owner"]))
        elif options["action"] == "revoke":
            revoke_token(options["name"])
        else:
            names = repository_names()
            for token in with_grants(Token.objects.select_related("repo")):
                self.print_row(
                    f"id:{token.pk}",
                    token.name,
                    _role_now(token) or f"uploads to {token.repo}",
                    f"owned by {token.created_by}" if token.created_by else "no owner",
                    f"made {token.created_at:%Y-%m-%d}",
                    f"expires {token.expires_at:%Y-%m-%d}" if token.expires_at else "no expiry",
                    token.why_stopped or "works",
                    *limit_cells(token, names),
                )


@transaction.atomic
def _create(command: base.Command, options: dict[str, Any]) -> str:
    name, repos = options["name"], names_in(options, "repo")
    if name is None and options["upload_only"] and len(repos) == 2:
        name = repos.pop()
    if name is None:
        raise UserError("Give the token a name, before --repo: token create NAME.")
    owner = find_person(options["owner"]) if options.get("owner") else None
    if options["upload_only"]:
        if len(repos) != 1:
            raise UserError("--upload-only needs --repo with one name.")
        repo = ensure_repository(repos[0])
        secret = create_token(name, repo, None, options.get("days"), owner)
        warn_if_new_and_open(command, repo)
        return secret
    role = Role.VIEWER if options["read_only"] else Role.MAINTAINER
    limit = repositories_named(repos) or None
    return create_token(name, role, None, options.get("days"), owner, limit)


def _role_now(token: Token) -> str:
    """Return the role that the token has in practice, which its owner's access may have lowered."""
    grant = token.grant
    maintains_none = grant.role and grant.repos(Role.MAINTAINER) == frozenset()
    return Role.VIEWER if maintains_none else grant.role or token.role
