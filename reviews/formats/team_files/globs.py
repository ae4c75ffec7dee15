"""Convert other tools' file patterns to gitignore patterns.

Each converter returns an empty list if the pattern cannot be converted.
"""

import re

from pydantic import TypeAdapter

from reviews.domain.policy.values import Glob
from reviews.formats.targets.translate import rooted

MAX_ALTERNATIVES = 64
MAX_CHARS = 1000

_GLOB: TypeAdapter[str] = TypeAdapter(Glob)
_BRACES = re.compile(r"\{([^{}]*+)\}")
_EXTENDED = re.compile(r"[?*+@!]\(|^!|\{[^{}]*?\.\.")
_REGEX_PIECE = re.compile(r"\.\*|\\[./_-]|\(\?:|[\w/. (|)-]")
_AS_BRACES = {"(": "{", "(?:": "{", "|": ",", ")": "}"}


def is_everything(glob: str) -> bool:
    return glob.strip().removeprefix("./").lstrip("/") in ("**", "**/*", "**/**")


def reach(rule: object) -> frozenset[str]:
    """A normal form of a gitignore pattern, so that `*.py` and `**/*.py` compare equal."""
    return frozenset(rooted(str(rule)))


def split(globs: str) -> list[str]:
    """Split a comma-separated list of globs, but not at the commas inside braces."""
    found, depth = [""], 0
    for piece in re.split(r"([{},])", globs):
        depth += (piece == "{") - (piece == "}")
        if piece == "," and depth <= 0:
            found.append("")
        else:
            found[-1] += piece
    return [glob.strip() for glob in found if glob.strip()]


def whole(glob: str) -> list[str]:
    """Convert a glob that must match a file's whole path, as in minimatch and doublestar."""
    if len(glob) > MAX_CHARS or _EXTENDED.search(glob := glob.strip()):
        return []
    return _checked([_anchored(form) for form in _expanded(glob)])


def from_fnmatch(glob: str) -> list[str]:
    """Convert an `fnmatch` pattern, in which `*` also matches slashes and braces are plain text.

    A star in the middle of a name stays within that name, so the result never matches more files.
    """
    if len(glob) > MAX_CHARS or glob[:1] in "/" or glob.endswith("/"):
        return []
    *folders, name = re.sub(r"\*+", "*", glob).split("/")
    steps = ["*/**" if f == "*" else f"**/{f}" if f[:1] == "*" else f for f in folders]
    if glob.startswith("**/"):
        steps[0] = "**"
    if name == "*":
        name = "**"
    elif name[0] == "*" and not (steps and steps[-1].endswith("**")):
        name = f"**/{name}"
    return _checked([_anchored("/".join([*steps, name]))])


def from_regex(regex: str) -> list[str]:
    """Convert a regex that is matched at the start of a path, if it has only text, `.*` and
    `(a|b)`.
    """
    body = regex.removeprefix("^").removesuffix("$")
    if len(body) > MAX_CHARS or "".join(pieces := _REGEX_PIECE.findall(body)) != body:
        return []
    glob = "".join(_AS_BRACES.get(piece, piece[-1]) for piece in pieces)
    forms = _expanded(glob if regex.endswith("$") else f"{glob}*")
    rules = [[] if {*form} & {*"{,}"} else from_fnmatch(form) for form in forms]
    return [rule for (rule,) in rules] if body and all(rules) else []


def _expanded(glob: str) -> list[str]:
    forms, done = [glob], list[str]()
    while forms:
        if len(forms) + len(done) > MAX_ALTERNATIVES:
            return []
        form = forms.pop()
        if found := _BRACES.search(form):
            before, after = form[: found.start()], form[found.end() :]
            forms += [before + choice + after for choice in reversed(found[1].split(","))]
        elif form not in done:
            done.append(form)
    return done


def _anchored(glob: str) -> str:
    """Anchor a glob to the root, since a gitignore rule with no slash matches in every folder."""
    glob = glob.removeprefix("./").lstrip("/")
    is_anchored = "/" in glob.rstrip("/") and glob[0] not in "#!"
    return glob if is_anchored or glob == "**" else f"/{glob}"


def _checked(rules: list[str]) -> list[str]:
    try:
        return [] if "/" in rules else [*map(_GLOB.validate_python, rules)]
    except ValueError:
        return []
