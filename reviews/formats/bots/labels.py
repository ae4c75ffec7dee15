"""Read the severity and category that a bot states in badges and tags, whichever bot it is."""

import re
from urllib.parse import unquote

from reviews.domain.findings.taxonomy import Severity, category_of, severity_of
from reviews.formats.bots.pieces import Piece, piece_of

MAX_LABEL_CHARS = 300

_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|s|em|strong|del|ins|img|picture|source|h\d|su[bp]|br)\b[^<>]*+>"
)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9,'-]*+|&")
_IMAGE = re.compile(r"!\[([^\[\]\n]{0,200})\]\(([^()\n]{0,300})\)|<img\b[^<>]*+>")
_ATTRIBUTE = re.compile(r"""\b(alt|src)=["']([^"']{0,300})""")
_BADGE_ADDRESS = re.compile(r"badge|shields|severity|priority|\.svg\b")
_FILLER = re.compile(r"\b(?:badge|severity|priority|level|indicator|category)\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"[·|,/:]")
# `Severity: HIGH`, `**Severity Level:** Major`, `**Category:** security`, `**High Severity**`
_FIELD = re.compile(
    r"(?:^[-* ]{0,4}|<(?:sub|b|strong|summary)>|\| )\*{0,2}"
    r"(?:Severity(?: Level)?|Priority|Category)"
    r"(?:\*\*|</b>|</strong>)?[:：](?:\*\*|</b>|</strong>)?([^\n<|(]{1,40})"
    r"|^(?:<!-- )?\*\*(\w{1,12}) (?:Severity|Priority)\*\*"
    r"|\A<sub>(?:\S{1,20} )?(\w{1,12}) risk</sub>",
    re.MULTILINE | re.IGNORECASE,
)
_EMPHASISED = re.compile(r"_[^_]++_|\*\*[^*]++\*\*")
_BETWEEN_LABELS = re.compile(r" (?:\||\S?·) ")
# PR-Agent, and the reviewers made from it, open every comment so, whatever its severity.
_SUGGESTION = "**Suggestion:**"
_CLOSING_TAG = re.compile(
    r" \[([\w -]{1,40})(?:, (importance: [0-9]{1,2}))?\] {0,4}$", re.MULTILINE
)


def is_label(word: str) -> bool:
    return bool(category_of(word)) or severity_of(word) != Severity.UNKNOWN


def one_line(html: str) -> str:
    """Reduce HTML to one line without links, images or emphasis. Code is kept."""
    return " ".join(_INLINE_TAG.sub("", html).split())


def words(label: str) -> str:
    """A heading or a label without its emoji, however they were garbled."""
    parts = one_line(label.replace("&nbsp;", " ").replace("&amp;", "&")).strip("*_ ").split()
    return " ".join(filter(_WORD.fullmatch, parts))


def in_badges(said: Piece) -> list[str]:
    """Read labels from badge images.

    An image is a badge if it opens the text or has a badge's URL, unlike a screenshot called
    `error`.
    """
    labels = []
    for index, image in enumerate(_IMAGE.finditer(said.bare)):
        given = dict(_ATTRIBUTE.findall(image[0])) or {"alt": image[1], "src": image[2]}
        alt, address = given.get("alt") or "", given.get("src") or ""
        opens = not index and not one_line(said.bare[: image.start()]).strip("*#[ ")
        if opens or _BADGE_ADDRESS.search(address):
            labels += _known(_SEPARATOR.split(alt)) + _known(_named_in(address))
    return labels


def _named_in(address: str) -> list[str]:
    """Read the labels in a badge's URL.

    A static badge is `/badge/LABEL-MESSAGE-COLOUR`. Its colour is skipped, as it may be `critical`.
    """
    path = unquote(address.partition("?")[0])
    name = path.rpartition("/")[2].removesuffix(".svg")
    if "/badge/" in path:
        return name.replace("--", " ").split("-")[:-1]
    return [name.replace("-", " ")] if "severity" in name or "priority" in name else []


def in_badges_and_fields(text: str) -> list[str]:
    """Read labels from badges, and from fields such as `Severity: HIGH`.

    Images inside a collapsed section belong to an analysis, so they are skipped.
    """
    lower = text.lower()
    labels = in_badges(piece_of(text).with_folds_hidden()) if "![" in text or "<img" in text else []
    if any(word in lower for word in ("severity", "priority", "category", "risk<")):
        labels += _known(["".join(field) for field in _FIELD.findall(piece_of(text).bare)])
    return labels


def _known(candidates: list[str]) -> list[str]:
    plain = (words(_FILLER.sub("", word.replace("_", " ").replace("*", ""))) for word in candidates)
    return [word for word in plain if is_label(word)]


def first_line(text: str) -> tuple[list[str], str]:
    """The labels of a line such as `_Potential issue_ | _Major_`, and the text after it."""
    line, _, rest = text.lstrip().partition("\n")
    parts = _BETWEEN_LABELS.split(one_line(line))
    if all(len(part) <= MAX_LABEL_CHARS and _EMPHASISED.fullmatch(part) for part in parts):
        labels = [words(part) for part in parts]
        if line.startswith("_") or (len(parts) > 1 and any(map(is_label, labels))):
            return labels, rest
    return [], text


def of_suggestion(text: str) -> tuple[list[str], str]:
    """The labels of `**Suggestion:** words [security, importance: 10]`, and the words."""
    tag = _CLOSING_TAG.search(text) if text.startswith(_SUGGESTION) else None
    if not tag:
        return [], text
    rest = text[len(_SUGGESTION) : tag.start()] + text[tag.end() :]
    return [label.strip() for label in tag.groups() if label], rest.strip()
