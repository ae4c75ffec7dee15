"""The `ocr-web` command. It offers the product's commands, and hides Django's own."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper

from reviews.domain.errors import UserError
from reviews.formats.output.terminal import harmless

FAILURE = 2

STANDALONE = "reviews.standalone"

# The commands, under the headings of `--help`. Each has the package that holds it, and its purpose.
_BY_TASK = {
    "Run the server": {
        "serve": ("ocr_web", "start ocr-web and print its URL"),
        "demo": ("ocr_web", "load or remove generated sample data"),
        "backup": ("ocr_web", "write all the data to one file"),
        "restore": ("ocr_web", "load a backup, into SQLite or PostgreSQL"),
    },
    "Bring in review history": {
        "connect": ("reviews", "connect GitHub, GitLab, Gitea, Jira or Sentry"),
        "add": ("reviews", "add a git repository and read its history"),
        "sync": ("reviews", "fetch new commits, pull requests and reports"),
        "import": ("reviews", "import reports, traces, diffs and saved review threads"),
        "upload": ("reviews", "list, correct and remove uploaded files"),
        "rebuild": ("reviews", "recompute findings from git and the stored files"),
        "remove": ("reviews", "delete a repository and its data"),
    },
    "Measure reviewers": {
        "findings": ("reviews", "list findings"),
        "commits": ("reviews", "list commits"),
        "metrics": ("reviews", "print acceptance and false-positive rates"),
        "scorecard": ("reviews", "compare AI reviewers by their results and cost"),
        "price": ("reviews", "record what a reviewer costs, for the scorecard"),
        "verdict": ("reviews", "mark a finding as accepted, a false positive and so on"),
        "judge": ("reviews", "show how often the judge model agrees with your verdicts"),
        "reviewer": ("reviews", "list reviewers, and correct a login's kind or name"),
    },
    "Cut noise": {
        "policy": ("reviews", "save, back-test and publish a repository's review settings"),
        "moderate": ("reviews", "collapse other bots' comments that the policy holds back"),
        "bot": ("reviews", "set up and run ocr-web's own pull-request reviewer"),
    },
    "Review a change, locally or in CI (no server needed)": {
        "init": (STANDALONE, "write a reviewers file, a policy and a pre-commit hook"),
        "review": (STANDALONE, "review a change under the policy"),
        "gate": (STANDALONE, "filter a report by the policy, and fail on blocking findings"),
        "merge": (STANDALONE, "combine reports into one"),
        "parse": (STANDALONE, "print a diff as JSON"),
        "approve": (STANDALONE, "record a review status as a new commit"),
    },
    "Find what the team knows": {
        "search": ("knowledge", "search commits, findings, discussions and traces"),
        "ask": ("knowledge", "have a model answer a question from the search results"),
        "guide": ("knowledge", "print the onboarding guide for a repository or folder"),
        "patterns": ("knowledge", "import and export regexes for known mistakes"),
        "incident": ("reviews", "list the findings that match a Sentry error"),
        "mcp": ("knowledge", "let a coding agent search the history, over MCP"),
        "index": ("knowledge", "bring the search index up to date"),
    },
    "Manage people": {
        "user": ("ocr_web.accounts", "invite people and reset passwords"),
        "team": ("ocr_web.teams", "choose who may see which repositories"),
        "token": ("ocr_web.accounts", "create, list, hand over and revoke API tokens"),
        "sign-on": ("ocr_web.sign_on", "manage logins through your identity provider"),
        "digest": ("ocr_web.digests", "send a daily or weekly summary by e-mail or to a chat"),
    },
}
COMMANDS = {name: entry for commands in _BY_TASK.values() for name, entry in commands.items()}
_INTRODUCTION = """\
usage: ocr-web COMMAND [--help]
       ocr-web --version

ocr-web collects code-review history, shows which reviewers are worth reading,
and helps you cut their noise. To try it, run `ocr-web demo`, then `ocr-web serve`."""


def usage() -> str:
    """The text of `ocr-web --help`."""
    lines = [_INTRODUCTION]
    for task, commands in _BY_TASK.items():
        lines += ["", f"{task}:"]
        lines += [f"  {name:11}{purpose}" for name, (_package, purpose) in commands.items()]
    return "\n".join(lines)


def main() -> int:
    """Run the command that `sys.argv` names, and return the exit status."""
    name, *arguments = sys.argv[1:] or ["--help"]
    if name == "--version":
        from importlib.metadata import version

        print(f"ocr-web {version('ocr-web')}")
        return 0
    if name in ("-h", "--help", "help"):
        print(usage())
        return 0
    if name not in COMMANDS:
        from difflib import get_close_matches

        close = get_close_matches(name, COMMANDS, 1)
        hint = f"Did you mean {close[0]}?" if close else "See --help."
        return _fail(f"there is no command {name!r}. {hint}")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Commands make millions of short-lived rows, which the default would scan again and again.
    gc.set_threshold(100_000)
    # Taking every module apart at the end would cost a short command a tenth of its time.
    atexit.register(gc.freeze)
    try:
        package, _purpose = COMMANDS[name]
        if package == STANDALONE:
            status = _run_alone(name, arguments)
        else:
            status = _run(package, name, arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


def _run_alone(name: str, arguments: list[str]) -> int:
    """Run a command that needs no database, without loading Django."""
    command = import_module(f"{STANDALONE}.{name}")
    parser = ArgumentParser(f"ocr-web {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        return int(command.run(parser.parse_args(arguments)))
    except BrokenPipeError:
        raise
    except (UserError, OSError) as error:
        return _fail(str(error))


def _run(package: str, name: str, arguments: list[str]) -> int:
    """Set Django up, and run one of its management commands."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management.base import CommandError
    from django.db import connections

    os.environ["DJANGO_SETTINGS_MODULE"] = "ocr_web.settings"
    try:
        django.setup()
        # Closing the last connection folds SQLite's log into the database file.
        atexit.register(connections.close_all)
        command = import_module(f"{package}.management.commands.{name}").Command()
        # Makes argparse print the usage and exit with status 2.
        command._called_from_command_line = True
        command.execute(**vars(command.create_parser("ocr-web", name).parse_args(arguments)))
    except (CommandError, ImproperlyConfigured) as error:
        return _fail(str(error))
    return 0


def _fail(message: str) -> int:
    print(f"ocr-web: {harmless(message)}", file=sys.stderr)
    return FAILURE
