"""`ocr-web upload`: list, correct and remove uploads."""

from argparse import ArgumentParser
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import UploadContext
from reviews.management import base
from reviews.management.syncing import SyncingCommand
from reviews.queries.repositories import one_or_all
from reviews.queries.uploads import all_uploads, find_upload
from reviews.services.collect.amend.uploads import (
    correct_upload,
    outcome_of,
    preview_removal,
    remove_upload,
)
from reviews.upload_serializers import CorrectionSerializer, EffectsSerializer, UploadSerializer

ACTIONS = {
    "list": "list the uploads, newest first, with their numbers",
    "correct": "change what an upload says was reviewed; an empty value clears a field",
    "remove": "delete an upload, and the findings that no other file reported",
}


class Command(SyncingCommand):
    help = "List, correct and remove uploads. Manual verdicts on findings that remain are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        sub = {name: actions.add_parser(name, help=h, description=h) for name, h in ACTIONS.items()}
        for action in sub.values():
            self.add_json_flag(action)
        sub["list"].add_argument(
            "--repo", metavar="NAME", help="only this repository (default: all)"
        )
        for name in "correct", "remove":
            sub[name].add_argument("number", type=int, help="as `upload list` prints it")
        self.add_context_flags(sub["correct"])
        sub["remove"].add_argument(
            "--dry-run", action="store_true", help="count what would be deleted; change nothing"
        )

    def run(self, **options: Any) -> None:
        getattr(self, f"_{options['action']}")(options)

    def _list(self, options: dict[str, Any]) -> None:
        uploads = all_uploads().filter(repo__in=one_or_all(options["repo"]))
        if options["json"]:
            self.print_json_array(UploadSerializer(upload).data for upload in uploads.iterator())
            return
        for upload in uploads.iterator():
            count, at = base.counted(upload.findings, "finding"), upload.received_at
            about = upload.title, upload.context.label if upload.title == upload.name else ""
            self.print_row(
                upload.pk, upload.repo, f"{at:%Y-%m-%d %H:%M}", upload.state, count, *about
            )

    def _correct(self, options: dict[str, Any]) -> None:
        upload = find_upload(options["number"])
        changes = {n: options[n] for n in UploadContext.model_fields if options[n] is not None}
        if not changes:
            raise UserError("Give --commit, --branch, --pull-request or --reviewer.")
        with self.changing_data() as progress:
            done = correct_upload(upload, changes, self.actor, progress)
            self.follow_up(upload.repo, progress)
        said = f"{outcome_of(done)} ({done.effects})"
        if not done.changed:
            said = f"Upload {done.upload} has these details already, so nothing changed."
        self._print(options, CorrectionSerializer(done).data, said)
        for problem in find_upload(done.upload).problems if done.changed else []:
            self.warn(problem["cause"])

    def _remove(self, options: dict[str, Any]) -> None:
        upload = find_upload(options["number"])
        if options["dry_run"]:
            effects = preview_removal(upload)
        else:
            with self.changing_data() as progress:
                effects = remove_upload(upload, self.actor, progress)
                self.follow_up(upload.repo, progress)
        verb = "Would remove" if options["dry_run"] else "Removed"
        said = f"{verb} upload {upload.pk}, {upload.title} ({effects})."
        self._print(options, EffectsSerializer(effects).data, said)

    def _print(self, options: dict[str, Any], value: object, text: str) -> None:
        if options["json"]:
            self.print_json(value)
        else:
            self.print_row(text)
