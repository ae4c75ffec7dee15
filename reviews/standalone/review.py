"""Review a change under the policy. Reviewers come from your own file; see docs/reviewing.md."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from reviews.domain.connections import checked_url
from reviews.domain.errors import UserError
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.policy.modes import choose_mode
from reviews.formats import unified_diff
from reviews.formats.output import annotated, native, trace
from reviews.gateways.files import read_bytes
from reviews.gateways.git import changes
from reviews.reviewing.asking import ask
from reviews.reviewing.engine import review
from reviews.reviewing.operator_file import read_setup
from reviews.reviewing.plan import Plan, plan_review
from reviews.standalone import shared

TRACE = ".ocr/agent-trace.log"
TOKEN = "OCR_UPLOAD_TOKEN"


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--diff", metavar="FILE", help="default: standard input, if that is piped")
    source.add_argument("--staged", action="store_true", help="the default on a terminal")
    source.add_argument("--base", metavar="REF", help="what HEAD has added since it left REF")
    source.add_argument("--commit", metavar="SHA", help="that one commit")
    parser.add_argument("--branch", help="for choosing the mode; default: the current one")
    parser.add_argument(
        "--pull-request",
        "--pr",
        metavar="NUMBER",
        help="the pull or merge request that was reviewed",
    )
    parser.add_argument("--instructions", default="", metavar="TEXT", help="adds a focus")
    parser.add_argument("--dry-run", action="store_true", help="print what would be sent, to whom")
    parser.add_argument("--trace", metavar="FILE", help=f"default: {TRACE}")
    parser.add_argument("--upload", metavar="URL", help=f"the dashboard; its token is in {TOKEN}")
    parser.add_argument("--repo", metavar="NAME", help="its name there; default: this folder's")
    shared.add_output_arguments(parser, "diff")


def run(options: Namespace) -> int:
    policy, setup, root = shared.read_policy(options.policy), read_setup(), shared.project_root()
    if options.upload and checked_url(options.upload) and not os.environ.get(TOKEN):
        raise UserError(f"--upload needs a token in the environment variable {TOKEN}.")
    data, commit = _change(options, setup.context_lines)
    branch = options.branch or (changes.current_branch() if (root / ".git").exists() else "")
    about = UploadContext.from_values(vars(options) | {"commit": commit, "branch": branch})
    files = unified_diff.read(data)
    paths, size = [file.path for file in files], sum(file.size for file in files)
    mode = options.mode or choose_mode(policy, paths, branch, size)
    plan = plan_review(files, policy, mode, setup, options.instructions)
    if options.dry_run:
        shared.say(_described(plan, options.format == "json"))
        return 0
    result = review(plan, partial(ask, folder=root), **about.model_dump(exclude={"reviewer"}))
    _keep_trace(trace.write(result), Path(options.trace or root / TRACE), bool(options.trace))
    writers = shared.WRITERS | {"diff": partial(annotated.write, plan.files)}
    try:
        return shared.finish(result, plan.mode, options, writers)
    finally:
        if options.upload:
            _upload(result, checked_url(options.upload), options.repo or root.name)


def _change(options: Namespace, context: int) -> tuple[bytes, str]:
    """The diff, and the commit that it leads to if there is one."""
    if options.commit is not None:
        commit = changes.commit_named(options.commit)
        return changes.diff(None, context, changes.before(None, commit), commit), commit
    if options.base is not None:
        base, head = changes.commit_named(options.base), changes.commit_named("HEAD")
        return changes.diff(None, context, f"{base}...{head}"), head
    if options.staged or (not options.diff and sys.stdin.isatty()):
        changes.here("rev-parse", "--git-dir")
        return changes.diff(None, context, "--cached"), ""
    return read_bytes(options.diff or "-"), ""


def _described(plan: Plan, as_json: bool) -> str:
    requests = [
        {"reviewer": name, "to": reviewer.destination, "system": p.system, "user": p.user}
        for name, reviewer in plan.reviewers.items()
        for p in plan.packets
    ]
    notes = [*plan.gaps, *plan.notes]
    if as_json:
        return json.dumps({"mode": plan.mode_name, "requests": requests, "warnings": notes})
    sent = ("=== To {reviewer}: {to}\n{system}\n\n{user}".format(**one) for one in requests)
    total = f"Mode {plan.mode_name}. Requests: {len(requests)}. Nothing was sent."
    return "\n".join([*sent, *notes, total])


def _keep_trace(text: str, path: Path, is_named: bool) -> None:
    """Runs are appended, until the file nears the size that the dashboard takes."""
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
