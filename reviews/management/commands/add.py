"""`ocr-web add`: register a repository and sync it."""

from argparse import ArgumentParser
from typing import Any

from reviews.management.syncing import SyncingCommand
from reviews.services.repositories import register


class Command(SyncingCommand):
    help = "Register a git repository and read its history. The source is never written to."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="SOURCE", help="a path, bare or not, or a git URL")
        parser.add_argument(
            "--name",
            default="",
            help="the repository's name in ocr-web (default: the last part of SOURCE)",
        )
        parser.add_argument(
            "--branch", action="append", help="also read this branch or pattern; repeatable"
        )
        parser.add_argument(
            "--glob",
            action="append",
            help="also import committed files that match this pattern; repeatable",
        )
        parser.add_argument(
            "--token-env",
            metavar="VARIABLE",
            help="the environment variable that holds an HTTPS token",
        )
        parser.add_argument(
            "--restricted",
            action="store_true",
            help="let only admins and the repository's teams see it",
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        repo = self.target_repository(
            lambda: register(
                options["source"],
                options["name"],
                self.secret_from(options["token_env"]),
                branches=options["branch"] or [],
                globs=options["glob"] or [],
            ),
            options.get("restricted", False),
        )
        self.sync_all([repo], options["json"])
