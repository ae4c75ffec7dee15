"""`ocr-web patterns`: import and export patterns."""

from argparse import ArgumentParser
from typing import Any

from knowledge.services import patterns
from reviews.domain.errors import UserError
from reviews.formats.source_file import decode
from reviews.gateways.files import read_bytes
from reviews.management import base


class Command(base.Command):
    help = "Import and export patterns, which are regular expressions for known mistakes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        adding = actions.add_parser("import", help="add or update patterns from YAML files")
        adding.add_argument("files", metavar="FILE", nargs="+", help="a YAML file of patterns")
        actions.add_parser("starters", help="add the built-in patterns for common mistakes")
        actions.add_parser("export", help="print the library as YAML")

    def run(self, **options: Any) -> None:
        if options["action"] == "export":
            self.stdout.write(patterns.export_text())
            return
        with self.changing_data():
            for name in options.get("files") or [""]:
                done = self._imported(name) if name else patterns.add_starters(self.actor)
                for pattern in done.patterns:
                    self.print_row(pattern.key, pattern.title)
                for warning in done.warnings:
                    self.warn(warning)

    def _imported(self, name: str) -> patterns.Imported:
        text = decode(read_bytes(name))
        try:
            return patterns.import_text(text, self.actor)
        except UserError as error:
            raise UserError(f"{name}: {error}") from error
