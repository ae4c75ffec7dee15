"""Convert a policy's globs and prompts to the forms that other tools accept."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.prompt import STRENGTH, Line, lines_of, worded
from reviews.domain.policy.schema import Mute, NoiseFilter, Pattern, Policy
from reviews.domain.policy.values import path_matcher
from reviews.formats.config.starter_patterns import starters
from reviews.formats.targets.names import PRODUCTS, muted_target

EXCLUDING = "ocr", "coderabbit", "gemini", "pr-agent"
"""The targets that have a key for files to leave out."""


def rooted(glob: str) -> list[str]:
    """A gitignore rule as globs that match a file's whole path, with `**`."""
    body = glob.strip("/")
    if "/" not in glob.rstrip("/") and body != "**":
        body = f"**/{body}"
    if glob.endswith("/"):
        return [f"{body}/**"]
    is_file = body.endswith("**") or re.search(r"[^/]\.[\w*]+$", body)
    return [body] if is_file else [body, f"{body}/**"]


def example_of(glob: str) -> str:
    return re.sub(r"\*+|\?", "x", glob.lstrip("!/")) + "x" * glob.endswith("/")


def exportable(globs: Sequence[str]) -> list[str]:
    """The patterns that a vendor's exclusion key can take.

    No vendor supports a `!` exception, so a pattern that has one is left out.
    """
    kept, exceptions = [], dict[str, None]()
    for glob in reversed(globs):
        if glob[0] == "!":
            exceptions[example_of(glob)] = None
        elif glob[0] != "#" and not (exceptions and any(map(path_matcher((glob,)), exceptions))):
            kept.append(glob)
    return kept[::-1]


def exported_matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """Build a matcher for the `rooted` globs, in which a rule such as `v1.2` names only a file."""
    names = {glob for glob in globs if not rooted(glob)[-1].endswith("**")}
    is_named = path_matcher(tuple(sorted(names)))
    is_within = path_matcher(tuple(glob for glob in globs if glob not in names))
    return cache(
        lambda path: is_within(path) or (is_named(path) and not is_named(path.rpartition("/")[0]))
    )


def mutes_for(rules: NoiseFilter, target: str) -> list[Mute]:
    """The mutes that apply to a target: those that name its reviewer, or no reviewer."""
    return [
        mute
        for mute in rules.mute
        if not mute.reviewer or (target and muted_target(mute.reviewer) == target)
    ]


def is_by_path(mute: Mute) -> bool:
    """Whether it holds back all that its reviewer says in some files."""
    return bool(mute.paths) and not (mute.category or mute.rule or mute.phrase or mute.like)


def excluded(rules: NoiseFilter, target: str = "") -> list[str]:
    """The gitignore rules for a target's key. With no target, those of `ignore_files` alone."""
    muted = [mute.paths for mute in mutes_for(rules, target) if target and is_by_path(mute)]
    return [*dict.fromkeys(g for globs in (rules.ignore_files, *muted) for g in exportable(globs))]


def excludes(policy: Policy, target: str = "") -> list[str]:
    globs = excluded(policy.noise_filter, target)
    return [*dict.fromkeys(form for glob in globs for form in rooted(glob))]


def unexported(globs: Sequence[str]) -> list[str]:
    exported = set(exportable(globs))
    return [glob for glob in globs if glob[0] not in "!#" and glob not in exported]


def is_starter(pattern: Pattern) -> bool:
    """Whether a pattern is a built-in starter.

    Starters are not published, because any reviewer knows them and they would crowd out the team's
    rules.
    """
    said = pattern.id, pattern.message
    return any(said == (starter.pattern.id, starter.pattern.message) for starter in starters())


def asked(policy: Policy, target: str = "", with_paths: bool = True) -> list[Line]:
    """The instructions for a target's model. Rules that its exclusion key enforces are left out."""
    rules, mode = policy.noise_filter, named_mode(policy)
    mutes, ignored = mutes_for(rules, target), rules.ignore_files
    if target in EXCLUDING:
        mutes = [mute for mute in mutes if not is_by_path(mute) or unexported(mute.paths)]
        ignored = ignored if unexported(ignored) else ()
    told = {
        "noise_filter": rules.model_copy(update={"mute": tuple(mutes), "ignore_files": ignored}),
        "patterns": tuple(pattern for pattern in policy.patterns if not is_starter(pattern)),
    }
    lines = lines_of(
        policy.model_copy(update=told), mode, None if with_paths else [], PRODUCTS.get(target, "")
    )
    # "Standard" is every reviewer's default, so it needs no instruction.
    return [line for line in lines if line.name != STRENGTH or mode.strength != "standard"]


def guidance(policy: Policy, with_paths: bool = True, target: str = "") -> str:
    """Write the policy as instructions. If empty, the target removes what it wrote before."""
    return worded(asked(policy, target, with_paths))


def pages(lines: Iterable[Line], size: int) -> Iterator[str]:
    """Split instructions into texts of at most `size` characters, repeating headings as needed."""
    page, room = list[Line](), size
    for line in lines:
        for piece in pieces(line.text, max(size // 2, size - len(line.heading) - 1)):
            alone = len(line.heading) + len(piece) + 3
            goes_on = bool(page and line.heading and page[-1].heading == line.heading)
            if (room := room - (len(piece) + 1 if goes_on else alone)) < 0 and page:
                yield worded(page)
                page, room = [], size - alone
            page.append(line._replace(text=piece))
    if page:
        yield worded(page)


def pieces(text: str, size: int) -> Iterator[str]:
    """The text in parts of at most this size, cut between lines, or else words, where it can be."""
    while text:
        breaks = text.rfind("\n", 1, size + 1), text.rfind(" ", 1, size) + 1, size
        cut = len(text) if len(text) <= size else next(at for at in breaks if at > 0)
        yield text[:cut]
        text = text[cut:].lstrip("\n")
