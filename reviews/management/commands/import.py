"""`ocr-web import`: import report files."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.records import Problem
from reviews.domain.findings.uploads import Receipt, SameFile, UploadContext
from reviews.gateways.files import read_bytes
from reviews.management import base
from reviews.management.syncing import SyncingCommand
from reviews.models import Artifact, Repository
from reviews.services.collect.uploads import import_file
from reviews.services.repositories import ensure_repository

State = Artifact.State


class Command(SyncingCommand):
    help = "Import files: reports, traces, annotated diffs and saved pull request comments."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", help="a file, a folder, or - for standard input"
        )
        parser.add_argument(
            "--repo", required=True, metavar="NAME", help="the repository; created if it is new"
        )
        parser.add_argument(
            "--restricted",
            action="store_true",
            help="let only admins and the repository's teams see it",
        )
        self.add_context_flags(parser)
        parser.add_argument(
            "--same-file",
            choices=list(map(str, SameFile)),
            help="if a file was imported before with other details: correct that upload, or keep "
            "both (default: auto, which keeps both for another commit or reviewer)",
        )
        self.add_json_flag(parser)

    def run(self, **options: Any) -> None:
        context = UploadContext.from_values(options)
        same_file = SameFile.named(options["same_file"])
        files = [found for path in options["paths"] for found in _files(path)]
        repo = self.target_repository(
            lambda: ensure_repository(options["repo"]), options.get("restricted", False)
        )
        receipts: list[Receipt] = []
        failures: list[str] = []
        with self.changing_data() as progress:
            for done, (name, was_named) in enumerate(files):
                progress("Importing", done, len(files))
                receipts.append(receipt := _import(repo, name, context, same_file))
                # Folders hold all sorts of files. One that was named is expected to be ours.
                if receipt.state == State.FAILED or (was_named and receipt.state == State.SKIPPED):
                    failures += (f"{name}: {problem}" for problem in receipt.problems)
                else:
                    self._report(receipt)
            self.follow_up(repo, progress)
        imported = [receipt for receipt in receipts if receipt.state == State.IMPORTED]
        if options["json"]:
            self.print_json([receipt.model_dump(mode="json") for receipt in receipts])
        elif imported or not failures:
            new = sum(receipt.new_findings for receipt in imported)
            read = base.counted(len(imported), "file")
            self.print_row(f"{repo.name}: {read} read, {base.counted(new, 'new finding')}")
            for receipt in (receipt for receipt in imported if receipt.note):
                self.print_row(f"{receipt.name}: {receipt.note}")
        if failures:
            raise UserError("\n".join(failures))

    def _report(self, receipt: Receipt) -> None:
        skipped = "skipped. " if receipt.state == State.SKIPPED else ""
        for problem in receipt.problems:
            self.warn(f"{receipt.name}: {skipped}{problem}")


def _files(given: str) -> Iterator[tuple[str, bool]]:
    """Each file's name, and whether the user named it."""
    path = Path(given)
    if given != "-" and not path.exists():
        raise UserError(f"There is no file or folder at {given}.")
    if given == "-" or not path.is_dir():
        yield given, True
        return
    for found in sorted(path.rglob("*")):
        if found.is_file() and ".git" not in found.relative_to(path).parts:
            yield str(found), False


def _import(repo: Repository, name: str, context: UploadContext, same_file: SameFile) -> Receipt:
    try:
        data = read_bytes(name)
        shown = "standard input" if name == "-" else name
        return import_file(repo, data, shown, context, same_file)
    except UserError as error:
        cause = str(error).removeprefix(f"{name} ")
        return Receipt(name=name, state=State.FAILED, problems=(Problem(cause=cause),))
