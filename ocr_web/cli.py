"""`ocr-web`: the product's commands, without Django's own."""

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

# Each command's app, and what it is for.
COMMANDS = {
    "serve": ("ocr_web", "start the web server, a worker and the scheduler"),
    "demo": ("ocr_web", "load or remove generated sample data"),
    "add": ("reviews", "register a git repository and read its history"),
    "sync": ("reviews", "read what is new"),
    "import": ("reviews", "import reports, traces, diffs and thread dumps"),
    "upload": ("reviews", "list, correct and remove uploads"),
    "search": ("knowledge", "search commits, findings, discussions and traces"),
    "index": ("knowledge", "bring the search index up to date, and with --wait its vectors"),
    "ask": ("knowledge", "have a model answer a question from the top search results"),
    "findings": ("reviews", "list findings"),
    "commits": ("reviews", "list commits"),
    "metrics": ("reviews", "print acceptance and false-positive rates"),
    "scorecard": ("reviews", "say which AI reviewer is worth its money"),
    "price": ("reviews", "say what a reviewer costs, for the scorecard"),
    "verdict": ("reviews", "record what became of a finding"),
    "judge": ("reviews", "show how often the judge agrees with your team's verdicts"),
    "reviewer": ("reviews", "list who reviews, and correct a login's kind or name"),
    "policy": ("reviews", "save, back-test and publish a policy"),
    "bot": ("reviews", "switch the pull-request bot on or off, run it, and see its state"),
    "moderate": ("reviews", "fold away other bots' comments that the policy holds back"),
    "init": (STANDALONE, "write a reviewers file, a policy and a pre-commit hook"),
    "gate": (STANDALONE, "filter a report by the policy, in CI"),
    "review": (STANDALONE, "review a change under the policy"),
    "parse": (STANDALONE, "print a diff as JSON"),
    "merge": (STANDALONE, "combine reports into one"),
    "approve": (STANDALONE, "record a review status as a new commit"),
    "guide": ("knowledge", "print the onboarding guide for a repository or folder"),
    "patterns": ("knowledge", "import and export the pattern library"),
    "mcp": ("knowledge", "serve the knowledge base to coding agents"),
    "incident": ("reviews", "list the findings that match a Sentry error"),
    "connect": ("reviews", "connect GitHub, GitLab, Gitea, Jira or Sentry"),
    "token": ("ocr_web.accounts", "create, list, hand over and revoke API tokens"),
    "user": ("ocr_web.accounts", "invite people and reset passwords"),
    "team": ("ocr_web.teams", "say who may see which repositories"),
    "sign-on": ("ocr_web.sign_on", "link accounts, and get back in when the provider is down"),
    "digest": ("ocr_web.digests", "send a daily or weekly summary by e-mail or to a chat"),
    "backup": ("ocr_web", "write all the data to one file"),
    "restore": ("ocr_web", "load a backup, into SQLite or PostgreSQL"),
    "rebuild": ("reviews", "derive everything again from git and the stored files"),
    "remove": ("reviews", "delete a repository and its data"),
}


def usage() -> str:
    rows = "\n".join(f"  {name:10}{purpose}" for name, (_, purpose) in COMMANDS.items())
    return f"usage: ocr-web COMMAND [--help]\n       ocr-web --version\n\n{rows}"


def main() -> int:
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

        meant = [f"Did you mean {close}?" for close in get_close_matches(name, COMMANDS, 1)]
        return _fail(f"there is no command {name!r}. {''.join(meant) or 'See --help.'}")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Commands make millions of short-lived rows, which the default would scan again and again.
    gc.set_threshold(100_000)
    # Taking every module apart at the end would cost a short command a tenth of its time.
    atexit.register(gc.freeze)
    try:
        status = (_run_alone if COMMANDS[name][0] == STANDALONE else _run)(name, arguments)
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
    command = import_module(f"{STANDALONE}.{name}")
    parser = ArgumentParser(f"ocr-web {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        return int(command.run(parser.parse_args(arguments)))
    except BrokenPipeError:
        raise
    except (UserError, OSError) as error:
        return _fail(str(error))


def _run(name: str, arguments: list[str]) -> int:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management.base import CommandError
    from django.db import connections

    os.environ["DJANGO_SETTINGS_MODULE"] = "ocr_web.settings"
    try:
        django.setup()
        # Closing the last connection folds SQLite's log into the database file.
        atexit.register(connections.close_all)
        command = import_module(f"{COMMANDS[name][0]}.management.commands.{name}").Command()
        # Makes argparse print the usage and exit with status 2.
        command._called_from_command_line = True
        command.execute(**vars(command.create_parser("ocr-web", name).parse_args(arguments)))
    except (CommandError, ImproperlyConfigured) as error:
        return _fail(str(error))
    return 0


def _fail(message: str) -> int:
    print(f"ocr-web: {harmless(message)}", file=sys.stderr)
    return FAILURE
