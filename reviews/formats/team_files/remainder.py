"""Remove from a policy whatever a reviewer's own files already say, before publishing to it.

Imports are not remembered. The files are read afresh at each publication, so a line that the team
moves, rewraps or adds by hand is not repeated either.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.schema import NoiseFilter, Policy, Prompts
from reviews.domain.redaction import redact
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files import globs, prose
from reviews.formats.team_files.reading import Said, Setting
from reviews.formats.team_files.registry import READERS, read_file

# Finding sentences that are nearly the same takes time for each pair of them.
MAX_COMPARED = 40
MAX_SENTENCE_CHARS = 300

TEXTS = Setting.PERSONA, Setting.INSTRUCTIONS, Setting.PATH_PROMPT


class IsLink(UserError):
    """What a workspace raises when it is asked for the text of a symbolic link."""

    def __init__(self, path: str, target: str) -> None:
        super().__init__(f"{path} is a link, so it cannot be changed. Leave its reviewer out.")
        self.target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def said_to(target: str, files: Workspace) -> dict[str, list[Said]]:
    """Parse the team's config files for a target, by path. Unreadable files are skipped."""
    said: dict[str, list[Said]] = {}
    reader = READERS.get(target)
    for path in sorted(filter(reader.FILES.fullmatch, files.paths)) if reader else ():
        with suppress(UserError):
            said[path] = read_file(path, _text(path, files)).said
    return said


def remainder(policy: Policy, target: str, files: Workspace) -> Policy:
    """The policy without the rules and sentences that the team's files for this target already
    have.
    """
    said = said_to(target, files)
    if not (everything := [one for some in said.values() for one in some]):
        return policy
    left = {
        "noise_filter": _rules_left(policy.noise_filter, everything),
        "prompts": (prompts := _prompts_left(policy.prompts, everything)),
    }
    files.notes += _near_repeats(policy.prompts, prompts, said)
    mode = named_mode(policy)
    if mode.strength in _values(everything, Setting.STRENGTH):
        usual = mode.model_copy(update={"strength": "standard"})
        return policy.model_copy(
            update=left | {"modes": policy.modes | {policy.default_mode or "balanced": usual}}
        )
    return policy.model_copy(update=left)


def _text(path: str, files: Workspace) -> str:
    """A file's text, following one symbolic link, since many teams link to a shared AGENTS.md."""
    try:
        return files.text(path)
    except IsLink as link:
        return files.text(link.target)


def _values(said: list[Said], setting: Setting) -> set[str | int]:
    return {one.value for one in said if one.setting == setting}


def _rules_left(rules: NoiseFilter, said: list[Said]) -> NoiseFilter:
    excluded = {form for glob in _values(said, Setting.IGNORE_FILES) for form in globs.reach(glob)}
    ignored = tuple(glob for glob in rules.ignore_files if not globs.reach(glob) <= excluded)
    left: dict[str, object] = {"ignore_files": ignored * any(glob[0] != "!" for glob in ignored)}
    if rules.min_severity in _values(said, Setting.MIN_SEVERITY):
        left["min_severity"] = None
    if rules.max_comments_per_pr in _values(said, Setting.CAP):
        left["max_comments_per_pr"] = None
    return rules.model_copy(update=left)


def _sentences(said: Iterable[Said]) -> set[str]:
    """The sentences of the texts, with and without secrets masked, since an import masks them."""
    texts = {str(one.value) for one in said if one.setting in TEXTS}
    return prose.sentences_of(texts | {*map(redact, texts)})


def _prompts_left(prompts: Prompts, said: list[Said]) -> Prompts:
    """Remove the sentences that the files already have.

    A sentence in a text for all files also covers a path prompt, but not the other way round.
    """
    by_path: dict[frozenset[str], list[Said]] = defaultdict(list)
    for one in said:
        if one.path:
            by_path[globs.reach(one.path)].append(one)
    general = _sentences(one for one in said if not one.path)
    paths = [
        entry.model_copy(update={"prompt": text})
        for entry in prompts.paths
        if (
            text := prose.unsaid(
                entry.prompt, general, _sentences(by_path[globs.reach(entry.path)])
            )
        )
    ]
    left = {
        "persona": prose.unsaid(prompts.persona, general),
        "instructions": prose.unsaid(prompts.instructions, general),
        "paths": tuple(paths),
    }
    return prompts.model_copy(update=left)


def _sentences_in(prompts: Prompts) -> set[str]:
    texts = prompts.persona, prompts.instructions, *(entry.prompt for entry in prompts.paths)
    return prose.sentences_of(texts)


def _near_repeats(whole: Prompts, left: Prompts, said: dict[str, list[Said]]) -> list[str]:
    """Notes about sentences that are nearly the same in the policy and in the team's file.

    Someone probably edited one copy, and only they know which is right.
    """

    def some(sentences: set[str]) -> list[str]:
        short = (s for s in sorted(sentences) if len(s) <= MAX_SENTENCE_CHARS)
        return [*islice(short, MAX_COMPARED)]

    held, by_file = _sentences_in(whole), {path: _sentences(one) for path, one in said.items()}
    theirs = {s: path for path, found in by_file.items() if found & held for s in found - held}
    others = some({*theirs})
    return [
        f'{theirs[close]} says "{close}", and the policy says "{ours}". The reviewer gets both, '
        "so make them the same if one is out of date."
        for ours in some(_sentences_in(left).difference(*by_file.values()))
        for close in get_close_matches(ours, others, 1, 0.75)
    ]
