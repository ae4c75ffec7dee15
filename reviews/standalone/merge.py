"""Combine reports into one, with one finding for each problem, and apply the policy."""

from argparse import ArgumentParser, Namespace

from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import RunRecord
from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.schema import EMPTY
from reviews.domain.review.consensus import merged
from reviews.formats.reports.native import TOOL
from reviews.reviewing.gate import gated
from reviews.standalone import shared
from reviews.standalone.reports import read_runs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="REPORT", nargs="+", help="the reports to combine, in any supported format"
    )
    shared.add_output_arguments(parser)


def run(options: Namespace) -> int:
    policy = shared.read_policy(options.policy)
    runs: list[RunRecord] = []
    for name in options.files:
        # Reports that name no reviewer are told apart by their files.
        runs += (
            run.model_copy(update={"reviewer": name[-200:]})
            if run.tool == TOOL and not run.reviewer
            else run
            for run in read_runs(name)
        )
    whole = gated(runs, EMPTY)
    key = digest(*(run.key for run in runs)) if all(run.key for run in runs) else ""
    one = whole.model_copy(update={"claims": tuple(merged(whole.claims)), "key": key})
    return shared.finish(gated([one], policy), named_mode(policy, options.mode or ""), options)
