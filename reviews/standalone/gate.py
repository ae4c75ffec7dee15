"""Apply the policy's noise filter to a reviewer's report, and print what is kept and held back.

Run it in CI, inside the checkout. It needs no server or database. The exit status is 0 when nothing
blocks, 1 when a kept finding is severe enough to block, and 2 when the report cannot be used.
"""

from argparse import ArgumentParser, Namespace

from reviews.domain.findings.uploads import UploadContext
from reviews.domain.policy.modes import choose_mode, known_modes, named_mode
from reviews.reviewing.gate import gated
from reviews.standalone import shared
from reviews.standalone.reports import read_runs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="REPORT", help="a report, such as a SARIF file; - reads standard input"
    )
    parser.add_argument(
        "--reviewer", metavar="NAME", help="the reviewer of any finding that does not name one"
    )
    parser.add_argument(
        "--changed-lines",
        type=int,
        metavar="N",
        help="the number of lines in the change, if the report does not give it",
    )
    shared.add_output_arguments(parser)


def run(options: Namespace) -> int:
    policy = shared.read_policy(options.policy)
    reviewer = UploadContext.from_values({"reviewer": options.reviewer}).reviewer
    given = {"reviewer": reviewer, "changed_lines": options.changed_lines}
    facts = {name: value for name, value in given.items() if value not in ("", None)}
    result = gated([run.model_copy(update=facts) for run in read_runs(options.file)], policy)
    paths = [claim.path for claim in result.claims]
    stated = result.mode if result.mode in known_modes(policy) else ""
    chosen = choose_mode(policy, paths, result.branch, result.changed_lines or 0)
    return shared.finish(result, named_mode(policy, options.mode or stated or chosen), options)
