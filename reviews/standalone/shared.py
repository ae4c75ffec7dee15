"""What these commands take and give alike."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.findings.completion import FINISHED, has_failed
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.taxonomy import Severity, severity_of
from reviews.domain.policy.schema import EMPTY, PATH, Mode, Policy
from reviews.formats.output import interchange, native, readable
from reviews.formats.output.terminal import harmless
from reviews.formats.source_file import decode
from reviews.gateways.files import read_bytes
from reviews.reviewing.gate import blocks

BLOCKED = 1

Writer = Callable[[RunRecord], str]
WRITERS: dict[str, Writer] = {
    "text": readable.text,
    "json": native.write,
    "markdown": readable.markdown,
    "sarif": interchange.sarif,
    "rdjson": interchange.rdjson,
}


def add_output_arguments(parser: ArgumentParser, *more_formats: str) -> None:
    parser.add_argument("--policy", metavar="FILE", help=f"default: {PATH}, if there is one")
    parser.add_argument("--mode", help="default: chosen by the policy")
    parser.add_argument(
        "--fail-on",
        metavar="SEVERITY",
        type=lambda word: (
            word.lower() if severity_of(word) == "unknown" else severity_of(word).value
        ),
        choices=["critical", "high", "medium", "low", "never"],
        help="exit with status 1 when a kept finding reaches it; default: the mode's fail_on",
    )
    parser.add_argument(
        "--require-complete",
        action="store_true",
        help="exit with status 2 when the review was only partial",
    )
    parser.add_argument(
        "--format", choices=[*WRITERS, *more_formats], default="text", help="default: %(default)s"
    )
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="--format json"
    )
    parser.add_argument("--report", metavar="FILE", help="also write the JSON report here")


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


def finish(
    run: RunRecord, mode: Mode, options: Namespace, writers: Mapping[str, Writer] = WRITERS
) -> int:
    """Write the result, and give the exit status."""
    try:
        if options.report:
            Path(options.report).write_text(native.write(run) + "\n", "utf-8")
    except OSError as error:
        raise UserError(f"{options.report} cannot be written: {error.strerror}.") from error
    finally:
        say(writers[options.format](run))
    floor = options.fail_on or mode.fail_on or "never"
    must_be_whole = getattr(options, "require_complete", False)
    cause = f" {run.warnings[0]}" if run.warnings else ""
    if has_failed(run) and (must_be_whole or floor != "never"):
        raise UserError(f"The review failed, so it cannot vouch for the change.{cause}")
    if must_be_whole and run.status not in FINISHED:
        raise UserError(f"The review was only partial, and --require-complete is set.{cause}")
    if floor == "never":
        return 0
    if ungraded := sum(c.severity == Severity.UNKNOWN and not c.hidden_because for c in run.claims):
        warn(f"Findings with no known severity cannot fail the build. Kept: {ungraded}.")
    return BLOCKED if blocks(run, Severity(floor), mode) else 0
