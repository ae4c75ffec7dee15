"""Write a policy into the rules file of Alibaba's `ocr`.

`ocr` applies only the first rule that matches a file, so each rule repeats all the prompts that its
files need.
"""

import re
from collections.abc import Iterator, Sequence

from reviews.domain.errors import UserError
from reviews.domain.policy.prompt import Line, path_line, worded
from reviews.domain.policy.schema import PathPrompt, Policy
from reviews.domain.policy.values import path_matcher
from reviews.domain.translation import gettext as _
from reviews.formats.config.json_text import MAX_CHARS
from reviews.formats.targets.notes import listed
from reviews.formats.targets.translate import example_of, excludes, guidance, rooted
from reviews.formats.targets.workspace import Workspace

LABEL = "alibaba ocr"
ENFORCED = "ignore_files", "mute by paths alone"
PATH = ".opencodereview/rule.json"

_WILD = re.compile(r"[*?\[\]\\]")


def _too_long() -> UserError:
    return UserError(
        f"{PATH} would be longer than {MAX_CHARS // 1024} KiB, because each path's rule repeats "
        "the prompts that apply to it. Give fewer path prompts, or leave this reviewer out."
    )


def write(policy: Policy, files: Workspace) -> None:
    general, entries = guidance(policy, False, "ocr"), policy.prompts.paths
    if len(general) * len(entries) > MAX_CHARS:
        raise _too_long()
    texts, room = list[tuple[str, str]](), MAX_CHARS
    for path, text in _by_path(entries):
        if (room := room - len(text)) < 0:
            raise _too_long()
        texts += [(glob, f"{general}\n\n{text}".lstrip("\n")) for glob in rooted(path)]
    rules = [
        # Without the flag, a rule replaces the built-in checklist for the language.
        {"path": glob, "rule": text, "merge_system_rule": True}
        for glob, text in [*texts, ("**/*", general)]
        if text
    ]
    wanted = {"rules": rules, "exclude": excludes(policy, "ocr")}
    theirs = files.write_settings(PATH, wanted).get("rules")
    if rules and theirs:
        globs = [str(rule.get("path")) for rule in theirs if isinstance(rule, dict)]
        files.notes.append(
            _(
                "%(path)s: ocr uses only a file's first matching rule, and yours come first. So "
                "the policy's prompt does not reach %(globs)s."
            )
            % {"path": PATH, "globs": listed(globs)}
        )


def _by_path(entries: Sequence[PathPrompt]) -> Iterator[tuple[str, str]]:
    """Each path, the narrowest first, with all the prompts that one of its files may need."""
    matchers = [(entry, path_matcher((entry.path,))) for entry in entries]
    whole = {}
    for path in dict.fromkeys(entry.path for entry in entries):
        example = example_of(path)
        whole[path] = [e for e, covers in matchers if covers(example) or e.path == path]
    later = {entry.path: _ends(entry.path) for entry in entries}
    for path in sorted(whole, key=lambda path: -len(whole[path])):
        ends, said = later.pop(path), {entry.path for entry in whole[path]}
        shared = {other for other, its in later.items() if _may_meet(ends, its)} - said
        lines = [Line(entry.path, entry.prompt) for entry in whole[path]]
        lines += [path_line(e.path, e.prompt) for e in entries if e.path in shared]
        yield path, worded(lines)


def _ends(glob: str) -> tuple[str, str]:
    """Return a glob's literal prefix, and its literal suffix reversed."""
    forms = rooted(glob)
    return _WILD.split(forms[0])[0], _WILD.split(forms[-1])[-1].lstrip("/")[::-1]


def _may_meet(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return all(a.startswith(b) or b.startswith(a) for a, b in zip(one, other, strict=True))
