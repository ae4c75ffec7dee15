"""The base class of the commands that import or change history."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max

from reviews.adoption.command import announcements
from reviews.domain.errors import UserError
from reviews.domain.findings.records import Problem
from reviews.domain.progress import Progress
from reviews.management import base
from reviews.management.new_repository import warn_if_new_and_open
from reviews.models import Artifact, Repository
from reviews.services.links.deliver import deliver_due
from reviews.services.repositories import set_restricted
from reviews.services.sync import Step, process_imports, sync_repository


class SyncingCommand(base.Command):
    """A command that syncs repositories, and reports their problems and totals."""

    @staticmethod
    def add_context_flags(parser: ArgumentParser) -> None:
        parser.add_argument("--commit", metavar="SHA", help="the commit that was reviewed")
        parser.add_argument("--branch", help="the branch that was reviewed")
        parser.add_argument(
            "--pull-request",
            "--pr",
            metavar="NUMBER",
            help="the pull or merge request that was reviewed",
        )
        parser.add_argument("--reviewer", help="the reviewer, for findings that do not name one")

    def target_repository(
        self, find_or_create: Callable[[], Repository], restrict: bool = False
    ) -> Repository:
        """Find or create the repository, restrict it if asked, and say who can now see it."""
        # One transaction, so that nobody sees it open before it is restricted.
        with transaction.atomic():
            repo = find_or_create()
            was_open = restrict and set_restricted([repo], True)
        if was_open:
            self.warn(f"{repo.name} is now restricted to its teams.")
        warn_if_new_and_open(self, repo)
        return repo

    def follow_up(self, repo: Repository, progress: Progress) -> None:
        """Sync after an upload has changed. If the sync fails, warn and keep the change."""
        try:
            (sync_repository if repo.is_connected else process_imports)(repo, progress)
        except UserError as error:
            self.warn(f"The change is saved, but the sync after it failed: {error}")

    def sync_all(
        self,
        repos: Sequence[Repository],
        as_json: bool,
        sync: Step = sync_repository,
        failed: Sequence[str] = (),
    ) -> None:
        """Sync each repository, even if an earlier one fails, and print the totals.

        `failed` holds earlier error messages, which are reported together with the new ones.
        """
        newest = Artifact.objects.aggregate(id=Max("id"))["id"] or 0
        failures = list(failed)
        with self.changing_data() as progress:
            for repo in repos:
                try:
                    sync(repo, progress)
                except UserError as error:
                    failures.append(f"{repo.name}: {error}")
            progress("Sending updates to connected services")
            deliver_due()
        read = Artifact.objects.filter(id__gt=newest).exclude(state=Artifact.State.SKIPPED)
        for name, problems in read.exclude(problems=[]).values_list("name", "problems"):
            for problem in problems:
                self.warn(f"{name}: {Problem(**problem)}")
        for line in announcements(repos):
            self.warn(line)
        if failures:
            raise UserError("\n".join(failures))
        totals: list[dict[str, Any]] = [
            {"repo": r.name, "commits": r.commits.count(), "findings": r.findings.count()}
            for r in repos
        ]
        if as_json:
            self.print_json(totals)
            return
        for total in totals:
            commits = base.counted(total["commits"], "commit")
            findings = base.counted(total["findings"], "finding")
            self.print_row(f"{total['repo']}: {commits}, {findings}")
