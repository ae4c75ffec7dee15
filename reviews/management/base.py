"""The base class of all commands, with shared error handling, progress bars and JSON output."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO, cast

from django.core.management.base import BaseCommand, CommandError, OutputWrapper
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.domain.outcomes.periods import Period
from reviews.domain.progress import Progress, silent
from reviews.domain.wording import counted as counted
from reviews.domain.wording import one_line
from reviews.formats.output.terminal import harmless
from reviews.services import audit
from reviews.services.changes import update_followers
from reviews.services.schema import ensure_schema

FAILURE = 2


class _Output(OutputWrapper):
    """Output with control sequences removed, so that imported text cannot drive a terminal."""

    def write(
        self,
        msg: str = "",
        style_func: Callable[[str], str] | None = None,
        ending: str | None = None,
    ) -> None:
        super().write(harmless(msg), style_func, ending)


class Command(BaseCommand):
    """A command that migrates the database if needed, and then calls the subclass's `run`.

    A `UserError` becomes one message and exit status 2.
    """

    # The checks import every view, which would double a short command's time.
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    actor = audit.OPERATOR

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout = _Output(cast(TextIO, self.stdout))
        self.stderr = _Output(cast(TextIO, self.stderr))
        self.began_at = timezone.now()
        try:
            ensure_schema()
            self.run(**options)
        except UserError as error:
            lines = map(one_line, str(error).split("\n"))
            raise CommandError("\n".join(lines), returncode=FAILURE) from error
        except (DatabaseError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            cause = " ".join(str(error).split())
            raise CommandError(
                f"Data cannot be read or written: {cause}", returncode=FAILURE
            ) from error

    @staticmethod
    def add_json_flag(parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    @staticmethod
    def add_period_options(parser: ArgumentParser) -> None:
        parser.add_argument("--period", choices=[*map(str, Period)], help="default: all time")
        parser.add_argument("--after", metavar="DATE", help="on or after this UTC day")
        parser.add_argument("--before", metavar="DATE", help="before this UTC day")

    @staticmethod
    def secret_from(variable: str | None) -> str:
        """Read a secret from an environment variable. Other users can see a process's arguments."""
        if variable and not os.environ.get(variable):
            raise UserError(f"The environment variable {variable} is not set.")
        return os.environ[variable] if variable else ""

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, cls=DjangoJSONEncoder))

    def print_json_array(self, items: Iterable[object]) -> None:
        """Print item by item, so that a long list never sits in memory."""
        self.stdout.write("[", ending="")
        for index, item in enumerate(items):
            separator = "," if index else ""
            self.stdout.write(f"{separator}\n{json.dumps(item, cls=DjangoJSONEncoder)}", ending="")
        self.stdout.write("\n]")

    def print_row(self, *cells: object) -> None:
        self.stdout.write("  ".join(one_line(str(cell)) for cell in cells))

    def warn(self, message: str) -> None:
        self.stderr.write(one_line(message), style_func=self.style.WARNING)

    @contextmanager
    def showing_progress(self) -> Iterator[Progress]:
        """Yield a `Progress` that draws a bar on a terminal, and does nothing elsewhere."""
        # These variables make rich draw where there is no terminal.
        if not sys.stderr.isatty() and not {"FORCE_COLOR", "TTY_COMPATIBLE"} & os.environ.keys():
            yield silent
            return
        from rich.console import Console
        from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
        from rich.progress import Progress as Bars

        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        with Bars(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bars:
            task = bars.add_task("Starting", total=None)

            def progress(step: str, done: int = 0, total: int = 0) -> None:
                bars.update(task, description=step, completed=done, total=total or 1)

            yield progress

    @contextmanager
    def changing_data(self) -> Iterator[Progress]:
        """Show progress on a terminal, and index what changed before the command ends."""
        with self.showing_progress() as progress:
            try:
                yield progress
            except UserError:
                update_followers(progress)
                raise
            update_followers(progress)
