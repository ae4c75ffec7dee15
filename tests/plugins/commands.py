"""With `--every-command`, fail a run in which some command or subcommand never succeeded.

A command counts when a test runs it to its end, in this process or through `tests/servers.py`.
Naming it, asking for its help or making it fail does not count.
"""

import argparse
from importlib import import_module

import pytest

from ocr_web import cli
from ocr_web.cli import COMMANDS, STANDALONE
from tests.servers import commands_run, record

PROPERTY = "commands"
_reported = set()


def parser_of(name):
    app, _ = COMMANDS[name]
    if app != STANDALONE:
        command = import_module(f"{app}.management.commands.{name}").Command()
        return command.create_parser("ocr-web", name)
    parser = argparse.ArgumentParser()
    import_module(f"{app}.{name}").add_arguments(parser)
    return parser


def all_commands():
    for name in COMMANDS:
        yield name
        for argument in parser_of(name)._actions:
            if isinstance(argument, argparse._SubParsersAction):
                yield from (f"{name} {action}" for action in argument.choices)


def pytest_addoption(parser):
    parser.addoption(
        "--every-command", action="store_true", help="fail if no test ran one of the commands"
    )


@pytest.fixture(scope="session", autouse=True)
def commands_are_recorded():
    from reviews.management.base import Command

    handle, run_alone = Command.handle, cli._run_alone

    def handle_and_record(self, *args, **options):
        handle(self, *args, **options)
        record(type(self).__module__.rpartition(".")[2], options.get("action"))

    def run_alone_and_record(name, arguments):
        status = run_alone(name, arguments)
        if status != cli.FAILURE:
            record(name)
        return status

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Command, "handle", handle_and_record)
        patch.setattr(cli, "_run_alone", run_alone_and_record)
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item, call):
    # A report's properties are how a parallel worker passes this on to the main process.
    if call.when == "teardown":
        item.user_properties.append((PROPERTY, sorted(commands_run)))
        commands_run.clear()


def pytest_runtest_logreport(report):
    _reported.update(dict(report.user_properties).get(PROPERTY, ()))


def pytest_sessionfinish(session):
    config = session.config
    if not config.getoption("--every-command") or hasattr(config, "workerinput"):
        return
    if missing := [command for command in all_commands() if command not in _reported]:
        message = f"\nNo test ran these commands successfully: {', '.join(missing)}"
        config.pluginmanager.get_plugin("terminalreporter").write_line(message, red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
