"""Print a diff as JSON: its files, hunks and numbered lines, with secrets removed."""

from argparse import ArgumentParser, Namespace

from reviews.formats.output import parsed_diff
from reviews.reviewing.secrets import without_secrets
from reviews.standalone import change, shared

CONTEXT_LINES = 3


def add_arguments(parser: ArgumentParser) -> None:
    change.add_arguments(parser, takes_bare_diff=True)
    parser.add_argument(
        "--json", action="store_true", help="has no effect: the output is always JSON"
    )


def run(options: Namespace) -> int:
    found = change.read_change(options, CONTEXT_LINES)
    for note in found.notes:
        shared.warn(note)
    shared.say(parsed_diff.write([without_secrets(file) for file in found.files]))
    return 0
