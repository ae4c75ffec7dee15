"""`ocr-web connect`: add or change a connection to another service."""

from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from reviews.domain.connections import checked_url
from reviews.domain.errors import UserError
from reviews.management.syncing import SyncingCommand
from reviews.models import Connection, Repository
from reviews.models.connections import kinds
from reviews.organisations import command as organisations
from reviews.services import connections
from reviews.services.forge import origins
from reviews.services.links.deliver import deliver_due
from reviews.services.repositories import ensure_repository
from reviews.services.sync import process_imports


class Command(SyncingCommand):
    help = (
        "Add or change a connection to a forge, Jira, Sentry or an alert webhook. With "
        "--repo, sync that repository's pull requests. With --org, add all the "
        "repositories of an organisation or group."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=[kind for kind, _ in kinds()])
        parser.add_argument("--name", help="the connection's name (default: its kind)")
        parser.add_argument("--url", default="", help="the service's URL (default: the hosted one)")
        parser.add_argument(
            "--token-env",
            metavar="VARIABLE",
            help="the environment variable that holds the token, or a GitHub App's private key",
        )
        parser.add_argument(
            "--webhook-secret-env",
            metavar="VARIABLE",
            help="the environment variable that holds the webhook's secret",
        )
        parser.add_argument(
            "--set",
            action="append",
            metavar="KEY=VALUE",
            help="a further setting, such as app_id=7; repeatable",
        )
        parser.add_argument(
            "--repo", metavar="NAME", help="the repository to sync; created if it is new"
        )
        parser.add_argument(
            "--project", default="", help="OWNER/NAME on the forge (default: from the git URL)"
        )
        parser.add_argument(
            "--artifact",
            action="append",
            metavar="GLOB",
            help="a CI artifact or job with reports, by name or pattern; repeatable",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would be added or lost; change nothing"
        )
        organisations.add_arguments(parser)

    def run(self, **options: Any) -> None:
        kind, name = options["kind"], options["name"] or options["kind"]
        if options["repo"] and kind not in connections.FORGES:
            raise UserError(f"--repo goes with a forge: {', '.join(connections.FORGES)}.")
        organisations.check_arguments(options)
        known = Connection.objects.filter(kind=kind, name=name).first()
        connection = known or Connection(kind=kind, name=name)
        for effect in (effects := _effects(connection, options)):
            self.warn(effect)
        if options.get("org"):
            with transaction.atomic():
                self._save(connection, options)
                # A dry run lists with the new address and token, which then stay only in memory.
                transaction.set_rollback(bool(options.get("dry_run")))
            organisations.run(self, connection, options)
            return
        if options.get("dry_run"):
            self.print_row("Nothing was changed." if effects else "This would lose nothing.")
            return
        self._save(connection, options)
        if not options["repo"]:
            self.print_row(connections.check(connection))
            with self.changing_data() as progress:
                for repo in Repository.objects.all() if kind == Connection.Kind.JIRA else ():
                    process_imports(repo, progress)
                deliver_due()
            return
        repo = self.target_repository(lambda: ensure_repository(options["repo"]))
        artifacts = options["artifact"] or repo.ci_artifacts
        project = options["project"] or repo.project
        connections.attach(repo, connection, project, artifacts, self.actor)
        self.sync_all([repo], as_json=False)

    def _save(self, connection: Connection, options: dict[str, Any]) -> None:
        connections.save(
            connection,
            self.actor,
            url=options["url"],
            secret=self.secret_from(options["token_env"]),
            webhook_secret=self.secret_from(options["webhook_secret_env"]),
            options=dict(pair.partition("=")[::2] for pair in options["set"] or []),
        )


def _effects(connection: Connection, options: dict[str, Any]) -> list[str]:
    """What the command is about to drop or retract."""
    effects = origins.effects_of_moving(connection, options["url"])
    if not options["token_env"] and connections.drops_token(connection, options["url"]):
        effects.append(
            "The URL is on another host, so the stored token is dropped. Give one for the "
            "new host with --token-env."
        )
    if repo := Repository.objects.filter(name=(options["repo"] or "").strip()).first():
        url = options["url"] or connection.base_url or connections.default_url(connection.kind)
        forge = Connection(kind=connection.kind, base_url=checked_url(url))
        project = connections.project_for(repo, forge, options["project"] or repo.project)
        effects += origins.effects(repo, forge, project)
    return effects
