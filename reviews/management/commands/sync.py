"""`ocr-web sync`: read what is new in repositories."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.progress import Progress
from reviews.management.syncing import SyncingCommand
from reviews.models import Organisation, Repository
from reviews.moderation.working import moderate
from reviews.organisations import following, wording
from reviews.queries.repositories import one_or_all
from reviews.services.sync import sync_repository


class Command(SyncingCommand):
    help = "Read what is new in one repository, or in all of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?", help="the repository (default: all)")
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        failures = [] if options["name"] else self._look_for_new_repositories()
        self.sync_all(one_or_all(options["name"]), options["json"], self._sync, failures)

    def _sync(self, repo: Repository, progress: Progress) -> None:
        """Sync a repository and then moderate it, since no worker may be running to do so."""
        sync_repository(repo, progress)
        try:
            moderate(repo, progress)
        except UserError as error:
            self.warn(f"{repo.name} was read, but its moderation failed: {error}")

    def _look_for_new_repositories(self) -> list[str]:
        """Check each followed organisation. Return the failures, which do not stop the sync."""
        failures = []
        for organisation in Organisation.objects.select_related("connection"):
            try:
                plan = following.look_again(organisation, queue_syncs=False)
            except UserError as error:
                failures.append(f"{organisation}: {error}")
                continue
            for entry in plan:
                if entry.changes_something:
                    self.warn(wording.line(entry, is_done=True))
        return failures
