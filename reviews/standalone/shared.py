"""The options, output and exit statuses that `gate`, `review` and `merge` share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.findings.completion import FINISHED, has_failed
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.taxonomy import Severity, severity_of
from reviews.domain.policy.schema import EMPTY, PATH, Mode, Policy
from reviews.domain.wording import counted
from reviews.formats.output import interchange, native, readable
from reviews.formats.output.terminal import harmless
from reviews.formats.source_file import decode
from reviews.gateways.files import read_bytes
from reviews.reviewing.gate import blocks, is_blocking

BLOCKED = 1

Writer = Callable[[RunRecord], str]
WRITERS: dict[str, Writer] = {
    "text": readable.text,
    "json": native.write,
    "markdown": readable.markdown,
    "sarif": interchange.sarif,
    "rdjson": interchange.rdjson,
}
# What --output-dir gets, by writer. Only `review` has a trace. SARIF and the annotated diff are
# left out, because importing the folder would count their findings a second time.
FILE_NAMES = {"json": "ocr-report.json", "markdown": "ocr-report.md", "trace": "agent-trace.log"}


def add_output_arguments(parser: ArgumentParser, *more_formats: str) -> None:
    parser.add_argument(
        "--policy", metavar="FILE", help=f"the policy to apply; default: {PATH}, if it exists"
    )
    parser.add_argument(
        "--mode", help="the policy's mode to use, such as quick; default: chosen by the policy"
    )
    parser.add_argument(
        "--fail-on",
        metavar="SEVERITY",
        type=lambda word: (
            word.lower() if severity_of(word) == "unknown" else severity_of(word).value
        ),
        choices=["critical", "high", "medium", "low", "never"],
        help="exit with status 1 if a kept finding has this severity or a higher one: critical, "
        "high, medium, low or never; default: the mode's fail_on",
    )
    parser.add_argument(
        "--require-complete",
        action="store_true",
        help="exit with status 2 if the review covered only part of the change",
    )
    parser.add_argument(
        "--format",
        choices=[*WRITERS, *more_formats],
        default="text",
        help="what to print; default: %(default)s",
    )
    parser.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="the same as --format json",
    )
    parser.add_argument("--report", metavar="FILE", help="also write the JSON report here")
    parser.add_argument(
        "--output-dir", metavar="FOLDER", help="also write the JSON and Markdown reports here"
    )


def say(text: str) -> None:
    print(harmless(text))


def warn(text: str) -> None:
    print(f"ocr-web: {harmless(' '.join(text.splitlines()))}", file=sys.stderr)


def project_root() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def read_policy(name: str | None) -> Policy:
    if not name and not (project_root() / PATH).exists():
        return EMPTY
    # The YAML library is loaded only when there is a policy to read.
    from reviews.formats.config import policy_file

    data = read_bytes(name or str(project_root() / PATH))
    try:
        return policy_file.parse(decode(data))
    except UserError as error:
        raise UserError(f"{name or PATH}: {error}") from error


def output_folder(options: Namespace) -> Path | None:
    """The folder that --output-dir names, which is made if it is missing."""
    if not (name := getattr(options, "output_dir", None)):
        return None
    with _writing(name):
        Path(name).mkdir(parents=True, exist_ok=True)
    return Path(name)


@contextmanager
def _writing(name: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{name} cannot be written: {error.strerror}.") from error


def _save(run: RunRecord, options: Namespace, writers: Mapping[str, Writer]) -> None:
    if options.report:
        with _writing(options.report):
            Path(options.report).write_text(native.write(run) + "\n", "utf-8")
    if folder := output_folder(options):
        for kind in (kind for kind in FILE_NAMES if kind in writers):
            text = harmless(writers[kind](run)).removesuffix("\n") + "\n"
            with _writing(path := folder / FILE_NAMES[kind]):
                # The checkout may have put a link here.
                path.unlink(missing_ok=True)
                path.write_text(text, "utf-8")


def finish(
    run: RunRecord, mode: Mode, options: Namespace, writers: Mapping[str, Writer] = WRITERS
) -> int:
    """Print and save the result, and return the exit status. Status 2 is a `UserError`."""
    try:
        _save(run, options, writers)
    finally:
        say(writers[options.format](run))
    threshold = options.fail_on or mode.fail_on or "never"
    must_be_whole = getattr(options, "require_complete", False)
    cause = f" {run.warnings[0]}" if run.warnings else ""
    if has_failed(run) and (must_be_whole or threshold != "never"):
        raise UserError(f"The review failed, so the change has not been checked.{cause}")
    if must_be_whole and run.status not in FINISHED:
        raise UserError(f"The review was only partial, and --require-complete is set.{cause}")
    if threshold == "never":
        return 0
    if ungraded := sum(c.severity == Severity.UNKNOWN and not c.hidden_because for c in run.claims):
        warn(f"Findings with no known severity cannot fail the build. Kept: {ungraded}.")
    if blocking := sum(is_blocking(claim, mode, Severity(threshold)) for claim in run.claims):
        found = counted(blocking, "blocking finding")
        warn(f"Failed, with {found} of {threshold} severity or higher.")
        return BLOCKED
    if blocks(run, Severity(threshold)):
        warn(
            f"A finding has {threshold} severity or higher, but this mode blocks only when two "
            "reviewers agree."
        )
    return 0
