"""`ocr-web guide`: print or publish the onboarding guide."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from knowledge.curating import publishing, report
from knowledge.queries.guide.compose import as_json, as_markdown, guide_for
from reviews.domain.errors import UserError
from reviews.management import base
from reviews.models import Repository
from reviews.queries.repositories import find_repository


class Command(base.Command):
    help = "Print the onboarding guide for a repository or one of its folders, or publish it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", metavar="FOLDER", nargs="?", default="", help="default: the whole repository"
        )
        parser.add_argument("--repo", metavar="NAME", required=True, help="the repository")
        self.add_json_flag(parser)
        group = parser.add_argument_group("publishing")
        group.add_argument(
            "--publish", action="store_true", help="push it to a branch and open a pull request"
        )
        group.add_argument(
            "--file",
            metavar="PATH",
            default="",
            help=f"the file to write; default: the last one used, or FOLDER/{publishing.FILE}",
        )
        group.add_argument("--dry-run", action="store_true", help="print the patch, push nothing")
        group.add_argument(
            "--overwrite",
            action="store_true",
            help="replace the file even if someone else wrote or edited it",
        )

    def run(self, **options: Any) -> None:
        repo = find_repository(options["repo"])
        if options["publish"]:
            self._publish(repo, options)
        elif options["file"] or options["dry_run"] or options["overwrite"]:
            raise UserError("--file, --dry-run and --overwrite only work with --publish.")
        elif options["json"]:
            self.print_json(as_json(guide_for(repo, options["folder"])))
        else:
            self.stdout.write(as_markdown(guide_for(repo, options["folder"]), settings.LINK_URL))

    def _publish(self, repo: Repository, options: dict[str, Any]) -> None:
        seen = publishing.preview(repo, options["folder"], options["file"], fetch=True)
        if seen.warning and not (options["overwrite"] or options["dry_run"]):
            raise UserError(f"{seen.warning} Pass --overwrite to do that, or --file PATH.")
        for note in filter(None, [seen.warning, *seen.notes]):
            self.warn(note)
        if options["dry_run"] and options["json"]:
            self.print_json(report.preview_json(seen))
        elif options["dry_run"] and seen.diff:
            self.stdout.write(seen.diff)
        elif options["dry_run"]:
            self.warn(f"The default branch has this guide already, as {seen.path}.")
        else:
            done = publishing.publish_now(seen, self.actor, options["overwrite"])
            if options["json"]:
                self.print_json(report.publication_json(done))
            else:
                self.print_row(f"{publishing.outcome_of(done)} {done.url}".strip())
