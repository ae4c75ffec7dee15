"""What reviewers everywhere ask for, recognised in English and Chinese.

Two people who ask for a test seldom share a word besides "test", so comparing their words cannot
tell that they agree. `practices.toml` holds the ways in which each practice is asked for.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import re2
from django.utils.translation import gettext_lazy as _

LINT = "lint"
TITLES = {
    "tests": _("Cover new behaviour and bug fixes with tests."),
    "tests-can-fail": _("Check that a test fails without the change that it is meant to cover."),
    "table-tests": _("Write similar test cases as one parametrised test."),
    "sleeping-tests": _("In tests, wait for a condition instead of sleeping."),
    "release-notes": _("Describe a change that users will notice in the release notes."),
    "versions-in-docs": _("In the documentation, mark the version that adds or changes a feature."),
    "docs": _("Document new options and changed behaviour."),
    "docstrings": _("Give functions and types a doc comment that says what they do."),
    "comments": _("Where code is not obvious, say why in a comment."),
    "idle-comments": _("Leave out comments that only repeat the code."),
    "dead-code": _("Delete code instead of commenting it out."),
    "logger": _("Write messages through the project's logger instead of printing them."),
    "log-levels": _("Choose a log level that fits, so that routine events do not flood the log."),
    "secret-logs": _("Keep secrets and personal data out of logs."),
    "secrets": _("Keep passwords and keys out of the repository."),
    "constants": _("Give a fixed value a named constant instead of repeating it."),
    "settings": _("Read values that differ between installations from configuration."),
    "translation": _("Make text that users see translatable."),
    "duplication": _("Move repeated code into one shared function."),
    "small-units": _("Split a function or a file that has grown to do several things."),
    "reuse": _("Look for an existing helper before you write your own."),
    "clear-names": _("Choose names that say what a thing is or does."),
    "consistent-names": _("Name things the way the code around them does."),
    "early-returns": _("Return early instead of nesting conditions."),
    "swallowed-errors": _("Do not swallow errors: report them or pass them on."),
    "specific-exceptions": _("Raise and catch specific exceptions instead of general ones."),
    "error-messages": _("Write error messages that say what went wrong, and with which value."),
    "failing-calls": _("Handle the failure of calls to the network, the database and files."),
    "transactions": _("Put writes that belong together in one transaction."),
    "panics": _("Return an error instead of panicking."),
    "nulls": _("Check that a value is there before you use it."),
    "bounds": _("Check the bounds before you read from an array or a buffer."),
    "leaks": _("Release what you open or allocate, also when an error occurs."),
    "timeouts": _("Give calls to other services and processes a timeout."),
    "compatibility": _("Keep existing behaviour working, or deprecate it before you change it."),
    "private": _("Keep what other code does not need private."),
    "pinning": _("Pin the versions of dependencies, images and actions."),
    "unrelated": _("Keep unrelated changes out of a pull request."),
    "loop-queries": _("Fetch in one query instead of one for each item."),
    "loop-work": _("Compute a value once, outside the loop that uses it."),
    "copies": _("Avoid needless copies and allocations."),
    "benchmarks": _("Back a claim about speed with a benchmark."),
    "rerunnable-migrations": _("Write migrations so that they can safely run twice."),
    "sql": _("Pass values to SQL as parameters instead of building the text."),
    "paths": _("Check that a path from outside cannot leave its folder."),
    "markup": _("Escape outside text before it goes into HTML."),
    "temporary-files": _(
        "Create temporary files with the system's functions instead of at a fixed path."
    ),
    "theme": _("Take colours and spacing from the theme instead of writing their values."),
    "screen-readers": _("Check that new controls make sense to someone who uses a screen reader."),
    "error-causes": _("When you pass an error on, keep the original and add what was being done."),
    "races": _("Protect state that several threads or requests share."),
    "renders": _("Do not make components render again when nothing that they show has changed."),
    "dependencies": _("Add a dependency only when the project cannot do without it."),
    "lock-files": _("Use the project's package manager, and commit no other's lock file."),
    "generated": _("Change a generated file's source, and never the file itself."),
}


class _Line(NamedTuple):
    key: str
    is_exception: bool = False


@cache
def _matcher() -> tuple[re2.Filter, list[_Line]]:
    """A filter tries only the patterns whose fixed words are in the sentence."""
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    lists = {_Line(LINT): written[LINT]}
    for key, practice in written["practices"].items():
        lists |= {_Line(key): practice["cues"], _Line(key, True): practice.get("unless", "")}
    matcher, lines = re2.Filter(), []
    for line, patterns in lists.items():
        for pattern in patterns.splitlines():
            for name, phrase in written["phrases"].items():
                pattern = pattern.replace(f"<{name}>", f"({phrase})")
            matcher.Add(pattern.replace("~", r"(\S+ ){0,3}"))
            lines.append(line)
    matcher.Compile()
    return matcher, lines


def practices_in(sentence: str) -> frozenset[str]:
    """The keys of those that it asks for, or `LINT` alone."""
    matcher, lines = _matcher()
    plain = sentence.lower().replace("`", "").replace("’", "'")
    found = {lines[n] for n in matcher.Match(plain) or ()}
    asked = frozenset(line.key for line in found if _Line(line.key, True) not in found)
    return frozenset([LINT]) if LINT in asked else asked
