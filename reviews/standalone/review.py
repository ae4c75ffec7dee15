"""Review a change with your models and the policy's patterns, then apply the noise filter.

It needs no server or database. The models are those enabled in your reviewers file, which `ocr-web
init` creates. See docs/reviewing.md.
"""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from reviews.domain.connections import checked_url
from reviews.domain.errors import UserError
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.policy.modes import choose_mode
from reviews.domain.policy.schema import Policy
from reviews.domain.review.reviewers import Setup
from reviews.domain.review.situation import Situation
from reviews.formats.output import annotated, native, readable, trace
from reviews.gateways.git import changes
from reviews.reviewing.asking import ask
from reviews.reviewing.engine import carry_out
from reviews.reviewing.operator_file import read_setup
from reviews.reviewing.plan import Plan, plan_review
from reviews.standalone import change, shared

TRACE = ".ocr/agent-trace.log"
TOKEN = "OCR_UPLOAD_TOKEN"


def add_arguments(parser: ArgumentParser) -> None:
    change.add_arguments(parser)
    parser.add_argument(
        "--branch", help="the branch by which the policy chooses a mode; default: the current one"
    )
    parser.add_argument(
        "--pull-request",
        "--pr",
        metavar="NUMBER",
        help="the pull request to record in the report",
    )
    parser.add_argument(
        "--reviewer",
        action="append",
        default=[],
        dest="reviewers",
        metavar="NAME",
        help="run this reviewer instead of the mode's reviewers; may be repeated",
    )
    parser.add_argument(
        "--language",
        default="",
        help="the language that reviewers write in, such as Chinese or de",
    )
    parser.add_argument(
        "--instructions", default="", metavar="TEXT", help="tell the reviewers what to focus on"
    )
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="print each prompt and where it would go, and send nothing",
    )
    parser.add_argument(
        "--trace",
        metavar="FILE",
        help=f"append the prompts and answers to this file; default: {TRACE}",
    )
    parser.add_argument(
        "--upload",
        metavar="URL",
        help=f"upload the result to this ocr-web server, with the token in {TOKEN}",
    )
    parser.add_argument(
        "--repo",
        metavar="NAME",
        help="the repository's name on that server; default: the checkout's folder name",
    )
    shared.add_output_arguments(parser, "diff")


def run(options: Namespace) -> int:
    policy, setup, root = shared.read_policy(options.policy), read_setup(), shared.project_root()
    if options.upload and checked_url(options.upload) and not os.environ.get(TOKEN):
        raise UserError(f"--upload needs a token in the environment variable {TOKEN}.")
    _check_enabled(options.reviewers, setup)
    found = change.read_change(options, setup.context_lines)
    branch = options.branch or (changes.current_branch() if (root / ".git").exists() else "")
    about = UploadContext.from_values(vars(options) | {"commit": found.commit, "branch": branch})
    plan = _planned(found, policy, setup, options, branch)
    if options.dry_run:
        shared.say(_described(plan, options.format == "json"))
        return 0
    # A folder that cannot be made is found out before any model is paid.
    shared.output_folder(options)
    asking = partial(ask, folder=root, source=found.source)
    result = carry_out(plan, asking, **about.model_dump(exclude={"reviewer"})).run
    _keep_trace(trace.write(result), Path(options.trace or root / TRACE), bool(options.trace))
    try:
        return shared.finish(result, plan.mode, options, _writers(plan))
    finally:
        if options.upload:
            _upload(result, checked_url(options.upload), options.repo or root.name)


def _check_enabled(names: Sequence[str], setup: Setup) -> None:
    enabled = [name for name, reviewer in setup.reviewers.items() if reviewer.enabled]
    for name in (name for name in names if name not in enabled):
        cause = "is not enabled" if name in setup.reviewers else "is not defined"
        known = f"Enabled: {', '.join(enabled)}." if enabled else "No reviewer is enabled."
        raise UserError(f"The reviewer {name!r} {cause} in your reviewers file. {known}")


def _planned(
    found: change.Change, policy: Policy, setup: Setup, options: Namespace, branch: str
) -> Plan:
    paths, size = [file.path for file in found.files], sum(file.size for file in found.files)
    mode = options.mode or choose_mode(policy, paths, branch, size)
    language = options.language.strip()
    situation = Situation(source=found.source, language=language, reviewers=options.reviewers)
    plan = plan_review(found.files, policy, mode, setup, options.instructions, situation)
    plan.notes += found.notes
    if plan.packets and not found.source:
        plan.notes += (
            f"The reviewer {name} had no tools, which need --staged, --base or --commit."
            for name, reviewer in plan.reviewers.items()
            if reviewer.tools
        )
    return plan


def _writers(plan: Plan) -> dict[str, shared.Writer]:
    asked = list(plan.reviewers) if plan.packets else []
    return shared.WRITERS | {
        "text": partial(readable.text, asked=asked),
        "markdown": partial(readable.markdown, asked=asked),
        "diff": partial(annotated.write, plan.files),
        "trace": trace.write,
    }


def _described(plan: Plan, as_json: bool) -> str:
    requests = [
        {
            "reviewer": name,
            "to": plan.reviewers[name].destination,
            "system": p.system,
            "user": p.user,
        }
        for name, p in plan.requests
    ]
    notes = [*plan.gaps, *plan.notes]
    if as_json:
        return json.dumps({"mode": plan.mode_name, "requests": requests, "warnings": notes})
    sent = ("=== To {reviewer}: {to}\n{system}\n\n{user}".format(**one) for one in requests)
    total = f"Mode {plan.mode_name}. Requests: {len(requests)}. Nothing was sent."
    return "\n".join([*sent, *notes, total])


def _keep_trace(text: str, path: Path, is_named: bool) -> None:
    """Append the run to the trace file, or start afresh once it is half the upload limit."""
    try:
        if not is_named and (path.is_symlink() or path.parent.is_symlink()):
            raise OSError(0, "the repository has made it a link")
        path.parent.mkdir(parents=True, exist_ok=True)
        is_full = path.is_file() and path.stat().st_size > MAX_FILE_BYTES // 2
        with path.open("w" if is_full else "a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        shared.warn(f"{path} was not written: {error.strerror}.")


def _upload(result: RunRecord, url: str, repo: str) -> None:
    from reviews.gateways.http import Http

    headers = {"Authorization": f"Bearer {os.environ[TOKEN].strip()}"}
    with Http("The dashboard", url, lambda: headers) as dashboard:
        for name, text in ("ocr-report.json", native.write(result)), (TRACE, trace.write(result)):
            path = f"/api/v1/repos/{quote(repo)}/uploads"
            dashboard.send("POST", path, text.encode(), {"name": name}, repeatable=True)
