"""Set this checkout up for reviews: a reviewers file, a policy and a pre-commit hook.

A file that exists is never changed.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import PATH
from reviews.formats.config.starter_patterns import Starter, languages_of, starters
from reviews.gateways.git import changes
from reviews.gateways.git.process import GitError
from reviews.reviewing import operator_file
from reviews.standalone import shared, starting
from reviews.standalone.starting import hook
from reviews.standalone.starting.policy import chosen_patterns, policy_text
from reviews.standalone.starting.steps import Action, NewFile, Step

_REVIEWERS, _POLICY = "reviewers file", "policy"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pattern",
        action="append",
        default=[],
        metavar="ID",
        help="also add this starter pattern; may be repeated",
    )
    parser.add_argument(
        "--no-patterns", action="store_true", help="add only the patterns that --pattern names"
    )
    parser.add_argument("--no-hook", action="store_true", help="do not write the pre-commit hook")
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--dry-run", action="store_true", help="only say what would be written")
    instead.add_argument(
        "--list-patterns", action="store_true", help="only list the starter patterns"
    )
    instead.add_argument("--print-policy", action="store_true", help="only print the policy")


def run(options: Namespace) -> int:
    if options.list_patterns:
        shared.say(_listed(options.json))
        return 0
    root = _checkout()
    listing = changes.here("-C", str(root), "ls-files", "-z", "-co", "--exclude-standard")
    languages = languages_of(listing.split("\0"))
    patterns = chosen_patterns(languages, options.pattern, only=options.no_patterns)
    if options.print_policy:
        text = policy_text(patterns)
        shared.say(json.dumps({"text": text}) if options.json else text.removesuffix("\n"))
        return 0
    steps = [_reviewers_file(options.dry_run), *_policy(root, patterns, options.dry_run)]
    steps += [] if options.no_hook else [hook.install(root, options.dry_run)]
    advice = [] if options.dry_run else list(_advice(steps))
    shared.say(_as_json(steps, advice) if options.json else _as_text(steps, advice))
    if failed := [step.what for step in steps if step.action == Action.FAILED]:
        raise UserError(f"Could not write the {' or the '.join(failed)}.")
    return 0


def _checkout() -> Path:
    try:
        changes.here("rev-parse", "--show-toplevel")
    except GitError as error:
        raise UserError(f"Run init in a git checkout. Nothing was written. {error}") from error
    return shared.project_root()


def _reviewers_file(is_dry_run: bool) -> Step:
    path = operator_file.location()
    text = (files(starting) / "reviewers.yaml").read_text("utf-8")
    detail = "It has examples, and none is enabled."
    return NewFile(_REVIEWERS, path.absolute(), text, detail, 0o600).write(is_dry_run)


def _policy(root: Path, patterns: Sequence[Starter], is_dry_run: bool) -> Iterator[Step]:
    path = root / PATH
    if path.parent.is_symlink() and not path.exists():
        yield Step(_POLICY, path, Action.FAILED, "Its folder is a link, which could lead anywhere.")
        return
    detail = f"Starter patterns: {len(patterns)} of {len(starters())}."
    step = NewFile(_POLICY, path, policy_text(patterns), detail).write(is_dry_run)
    if step.action == Action.KEPT:
        detail = "No pattern was added. `ocr-web init --print-policy` prints them for copying."
        step = step._replace(detail=f"{step.detail} {detail}")
    yield step
    if step.is_new:
        # Each review appends to the trace, which holds the code that was sent.
        ignoring = NewFile("ignore file", path.parent / ".gitignore", "/agent-trace.log\n")
        yield ignoring._replace(detail="It keeps the trace out of git.").write(is_dry_run)


def _advice(steps: Sequence[Step]) -> Iterator[str]:
    done = {step.what: step for step in steps}
    try:
        shared.read_policy(None)
        reviewers = operator_file.read_setup().reviewers
    except UserError as error:
        yield f"Correct this, or no review can run: {error}"
        return
    if enabled := [name for name, reviewer in reviewers.items() if reviewer.enabled]:
        yield f"Check the enabled reviewers, which will be sent your changes: {', '.join(enabled)}."
    else:
        yield (
            f"Set `enabled: true` for a reviewer in {_shown(done[_REVIEWERS].path)}. "
            "Until then, reviews check only patterns and secrets."
        )
    if done[_POLICY].is_new:
        yield f"Commit {_shown(done[_POLICY].path.parent)}, so that CI and the bot use the policy."
    yield "Stage a change, and try a review: ocr-web review --staged"


def _shown(path: Path) -> Path:
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path


def _as_text(steps: Sequence[Step], advice: Sequence[str]) -> str:
    lines: list[str] = []
    for step in steps:
        verb = "could not write" if step.action == Action.FAILED else step.action
        lines += f"{verb.capitalize()} the {step.what}: {_shown(step.path)}", f"  {step.detail}"
    numbered = [f"  {number}. {words}" for number, words in enumerate(advice, 1)]
    return "\n".join([*lines, "", "Next:", *numbered] if advice else lines)


def _as_json(steps: Sequence[Step], advice: Sequence[str]) -> str:
    written = [step._asdict() for step in steps]
    return json.dumps({"files": written, "next": advice}, indent=2, default=str)


def _listed(as_json: bool) -> str:
    if as_json:
        about = (
            one.entry | {"languages": one.languages, "on_request": one.is_on_request}
            for one in starters()
        )
        return json.dumps(list(about), indent=2)
    return "\n".join(
        f"{one.pattern.id}  ({one.pattern.severity}; {', '.join(one.languages) or 'every file'}"
        f"{'; only with --pattern' * one.is_on_request})\n  {one.pattern.message}"
        for one in starters()
    )
